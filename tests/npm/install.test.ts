import { cpSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "@playwright/test";
import { loadTaut } from "taut-sim";
import { createServer, preview } from "vite";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { output, root, smallScenario, temporaryFolder } from "./support";

const folder = temporaryFolder();
const { traceHash } = (await loadTaut()).run(smallScenario);
const program = (name) => join(root, "node_modules/.bin", name);

/** A repository of the checkout as it is now, so with nothing that git ignores. */
async function commitCheckout() {
  const repository = join(folder, "repository");
  const listing = ["ls-files", "-z", "--cached", "--others", "--exclude-standard"];
  for (const file of (await output("git", listing)).split("\0")) {
    if (file !== "" && existsSync(join(root, file))) {
      mkdirSync(dirname(join(repository, file)), { recursive: true });
      cpSync(join(root, file), join(repository, file));
    }
  }
  const identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"];
  await output("git", ["init", "--quiet"], repository);
  await output("git", ["add", "--all"], repository);
  await output("git", [...identity, "commit", "--no-gpg-sign", "-qm", "Snapshot"], repository);
  return repository;
}

async function fromGit() {
  const repository = await commitCheckout();
  expect(existsSync(join(repository, "wasm/dist"))).toBe(false);
  return `git+${pathToFileURL(repository)}`;
}

async function fromPack() {
  const packed = await output("npm", ["pack", "--silent", "--pack-destination", folder]);
  return join(folder, packed.trim());
}

async function expectHashesAt(url) {
  const browser = await chromium.launch({ executablePath: process.env.TAUT_CHROMIUM });
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  const problems = [];
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
  await page.goto(url);
  const shown = async () => [...problems, ...(await page.locator("output").allTextContents())];
  await expect.poll(shown, { timeout: 60_000 }).toStrictEqual([traceHash, traceHash]);
}

describe.each([
  ["npm pack", "packed", fromPack],
  ["a git URL", "cloned", fromGit],
])("installed from %s", (_, name, locate) => {
  const app = join(folder, name);
  const installed = join(app, "node_modules/taut-sim");
  const onLoopback = { host: "127.0.0.1", port: 0 };

  beforeAll(async () => {
    cpSync(join(root, "tests/npm/app"), app, { recursive: true });
    writeFileSync(join(app, "package.json"), JSON.stringify({ private: true, type: "module" }));
    writeFileSync(join(app, "scenario.json"), JSON.stringify(smallScenario));
    await output("npm", ["install", "--no-audit", "--prefer-offline", await locate()], app);
  });

  test("it has no dependency, and passes publint", async () => {
    const lock = JSON.parse(readFileSync(join(app, "package-lock.json"), "utf8"));
    expect(Object.keys(lock.packages)).toStrictEqual(["", "node_modules/taut-sim"]);
    const verdict = await output(program("publint"), [installed, "--strict", "--pack", "false"]);
    expect(verdict).toContain("All good");
  });

  test("it runs in Node, with eval forbidden", async () => {
    const args = ["--disallow-code-generation-from-strings", "hash.js"];
    expect(await output(process.execPath, args, app)).toBe(`${traceHash}\n`);
  });

  test("it runs in a page and a Worker under Vite's dev server", async () => {
    const server = await createServer({ root: app, logLevel: "warn", server: onLoopback });
    onTestFinished(() => server.close());
    await server.listen();
    await expectHashesAt(server.resolvedUrls.local[0]);
  });

  test("it runs in a page and a Worker built by Vite, under a strict policy", async () => {
    await output(program("vite"), ["build"], app);
    const headers = { "Content-Security-Policy": "script-src 'self' 'wasm-unsafe-eval'" };
    const server = await preview({ root: app, preview: { ...onLoopback, headers } });
    onTestFinished(() => server.close());
    await expectHashesAt(server.resolvedUrls.local[0]);
  });
});
