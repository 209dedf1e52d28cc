// .setup/package.ts writes this module during the build.

/** The WebAssembly binary, compressed as xz, in base64. */
declare const packedWasm: string;
export default packedWasm;
