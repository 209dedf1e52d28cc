import { cpSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { buildEnvironment, configureFor, ensureCmake, jobs } from "./cmake.js";
import { condaEnvironment } from "./conda.js";
import { ensureEmscripten } from "./emscripten.js";
import { capture, type Environment, npmProgram, root, run, runStep, say } from "./shell.js";

const buildFolder = "build/wasm";

async function findJsonHeaders(): Promise<string> {
  const headers = (prefix: string): string => join(prefix, "include", "nlohmann");
  const installed = ["/usr/local", "/opt/homebrew", "/usr"].map(headers).find(existsSync);
  return installed ?? headers(await condaEnvironment("json", ["nlohmann_json=3.11"]));
}

/**
 * Makes a CMake package of nlohmann/json alone. The system's own would put all of /usr/include,
 * with the host's C library, in front of Emscripten's headers.
 */
async function stageJson(): Promise<string> {
  const folder = join(root, buildFolder, "json");
  const config = join(folder, "nlohmann_jsonConfig.cmake");
  if (!existsSync(config)) {
    cpSync(await findJsonHeaders(), join(folder, "nlohmann"), {
      recursive: true,
      dereference: true,
    });
    cpSync(join(root, "wasm/json-package"), folder, { recursive: true });
  }
  return folder;
}

/** Gives the environment in which to build. */
export async function configureWasm(): Promise<Environment> {
  await ensureCmake();
  const hostFlags: Environment = { CXX: undefined, CXXFLAGS: undefined, LDFLAGS: undefined };
  const env = { ...buildEnvironment(), ...hostFlags, ...(await ensureEmscripten()) };
  const settings = [
    "-DCMAKE_BUILD_TYPE=Release",
    "-DCMAKE_CXX_FLAGS=-fwasm-exceptions",
    "-DCMAKE_CXX_FLAGS_RELEASE=-Os -DNDEBUG",
    "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON",
    "-DTAUT_BUILD_BENCH=OFF",
    "-DTAUT_BUILD_TESTS=OFF",
    `-Dnlohmann_json_DIR=${await stageJson()}`,
  ];
  const emscripten = capture("em-config", ["EMSCRIPTEN_ROOT"], env).trim();
  const toolchain = join(emscripten, "cmake/Modules/Platform/Emscripten.cmake");
  await configureFor(buildFolder, toolchain, () =>
    run("cmake", ["-B", buildFolder, "--toolchain", toolchain, ...settings], {
      env,
      onOutput: () => {},
    }),
  );
  return env;
}

/** xz is a quarter smaller than gzip here, and CMake, which the build needs anyway, can write it. */
async function packBinary(built: string, env: Environment): Promise<string> {
  await run("cmake", [`-DFOLDER=${built}`, "-P", "wasm/pack.cmake"], { env });
  return `export default "${readFileSync(join(built, "glue.wasm.xz"), "base64")}";\n`;
}

/** The decoder, with its licences, as an ES module: the package then has no dependency. */
function decoderModule(): string {
  const path = createRequire(import.meta.url).resolve("xz-decompress");
  const prelude = "const exports = {}, module = { exports }, require = () => globalThis;";
  const source = readFileSync(path.replace(/(\.min)?\.js$/, ".min.js"), "utf8");
  return `${prelude}\n${source}\nexport const { XzReadableStream } = module.exports;\n`;
}

async function copyModule(name: string, folder: string, env: Environment): Promise<void> {
  const built = join(root, buildFolder, "bin", name);
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "wasm.js"), await packBinary(built, env));
  cpSync(join(built, "glue.mjs"), join(folder, "glue.js"));
}

/** Builds wasm/dist, which is what `taut-sim` resolves to. Unchanged C++ is not compiled again. */
export async function buildPackage(): Promise<void> {
  const env = await configureWasm();
  say("building the WebAssembly (a first build takes a few minutes)");
  const targets = ["--target", "taut_wasm_package", "taut_wasm_page"];
  await runStep("cmake", ["--build", buildFolder, ...targets, "-j", jobs], env);
  await runStep(npmProgram("tsc"), ["--project", "wasm"]);

  const generated = join(root, "wasm/dist/generated");
  await copyModule("package", generated, env);
  await copyModule("page", join(root, "wasm/dist/page"), env);
  writeFileSync(join(generated, "xz.js"), decoderModule());
}
