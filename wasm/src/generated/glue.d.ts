// Emscripten writes this module during the build.

import type { Bindings } from "../bindings.js";

export default function createBindings(settings: { wasm: ArrayBuffer }): Promise<Bindings>;
