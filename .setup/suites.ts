import { ensureChromium } from "./browser.js";
import { buildNative, testNative } from "./native.js";
import { buildPackage } from "./package.js";
import { testPython } from "./python.js";
import { Failure, npmProgram, run, say } from "./shell.js";

/** Runs some tests, and gives what it could not run. */
type Suite = (strict: boolean) => Promise<string[]>;

/** The JavaScript tests compare the package with `taut sim`, which is built only on Linux. */
async function buildPrograms(strict: boolean): Promise<string[]> {
  if (process.platform !== "linux") {
    return ["not Linux, so nothing is compared with `taut sim`"];
  }
  await buildNative("release", strict, "taut_cli");
  await buildNative("dev", strict, "taut_cli");
  return [];
}

async function testJavaScript(strict: boolean): Promise<string[]> {
  await buildPackage();
  const notRun = await buildPrograms(strict);
  await run(npmProgram("vitest"), ["run"], { env: { TAUT_CHROMIUM: await ensureChromium() } });
  return notRun;
}

async function testPage(strict: boolean): Promise<string[]> {
  await buildPackage();
  if (process.platform === "linux") {
    await buildNative("release", strict, "taut_cli");
  }
  await run(npmProgram("vite"), ["build", "--config", "web/vite.config.ts"]);
  await run(npmProgram("playwright"), ["test", "--config", "tests/web/playwright.config.ts"], {
    env: { TAUT_CHROMIUM: await ensureChromium() },
  });
  return [];
}

const suites = new Map<string, Suite>([
  ["release", (strict) => testNative("release", strict)],
  ["sanitizers", (strict) => testNative("dev", strict)],
  ["python", testPython],
  ["javascript", testJavaScript],
  ["page", testPage],
]);

interface Verdict {
  passed: boolean;
  lines: string[];
}

async function judge(name: string, suite: Suite, strict: boolean): Promise<Verdict> {
  say(`running the ${name} suite`);
  try {
    const notRun = await suite(strict);
    return {
      passed: true,
      lines: [`${name}: passed`, ...notRun.map((why) => `  not run: ${why}`)],
    };
  } catch (error) {
    if (!(error instanceof Failure)) {
      throw error;
    }
    return { passed: false, lines: [`${name}: FAILED, because ${error.message}`] };
  }
}

/** Runs the suites that `args` names, or all. A failure does not stop the later ones. */
export async function runSuites(args: string[]): Promise<void> {
  const names = args.filter((arg) => arg !== "--strict");
  const unknown = names.find((name) => !suites.has(name));
  if (unknown !== undefined) {
    const known = [...suites.keys()].join(", ");
    throw new Failure(`no suite is called "${unknown}"; expected --strict or one of: ${known}`);
  }

  const verdicts: Verdict[] = [];
  for (const [name, suite] of suites) {
    if (names.length === 0 || names.includes(name)) {
      verdicts.push(await judge(name, suite, args.includes("--strict")));
    }
  }
  verdicts.flatMap((verdict) => verdict.lines).forEach(say);
  if (!verdicts.every((verdict) => verdict.passed)) {
    throw new Failure("some tests failed");
  }
}
