import { readFileSync, writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { test as offline, type Page } from "@playwright/test";
import { loadTaut } from "taut-sim";
import { transfer } from "../../web/src/scenes/write/checker/exercises";
import { runOnce } from "../../web/src/scenes/write/checker/run";
import {
  chart,
  downloaded,
  expect,
  expectAccessible,
  openFile,
  playhead,
  press,
  test,
  visit,
} from "./fixtures";
import { repository } from "./site";
import { solution } from "./solutions/read";

const editor = (page: Page) => page.getByRole("textbox", { name: "Code" });
const verdict = (page: Page) => page.locator(".check-verdict");
const summary = (page: Page) => page.locator(".run-summary");

async function type(page: Page, code: string) {
  await editor(page).focus();
  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.insertText(code);
}

async function check(page: Page, code: string) {
  await type(page, code);
  await page.keyboard.press("ControlOrMeta+Enter");
  await expect(page.locator(".checker")).not.toHaveAttribute("data-state", "busy", {
    timeout: 100_000,
  });
}

test("a wrong solution's first broken promise is named and opened; a right one passes", async ({
  page,
}) => {
  const code = solution("transfer/no-checksum");
  const request = { exercise: "transfer", code, trial: "corruption", seed: 1 } as const;
  const { breach } = await runOnce(await loadTaut(), request);
  await visit(page, "write");
  await check(page, code);
  await expect(verdict(page)).toContainText(`Corruption, seed 1. It breaks the promise “intact”`);
  await expect(verdict(page)).toContainText(breach?.text ?? "a breach");
  await press(page, "Show that moment");
  await expect(chart(page, "sequence-yours")).toBeInViewport();
  expect(await playhead(page)).toBeCloseTo(breach?.atMs ?? 0, 0);
  await expect(chart(page, "sequence-yours")).toContainText(/damaged.*“intact” breaks/);
  await expect(chart(page, "sequence-beside")).toContainText("Selective Repeat");
  await page.getByText("Events as text").click();
  await expect(page.locator(".event-log")).toContainText(`Broken promise: ${breach?.text}`);

  await check(page, solution("transfer/right"));
  const runs = transfer.seeds * transfer.trials.length;
  await expect(verdict(page)).toHaveText(`Every promise was kept, in all ${runs} runs.`);
  await page.getByLabel("Beside").selectOption("taut");
  await expect(chart(page, "sequence-beside").locator("h2")).toHaveText("taut");
});

test("the checker tells three wrong solutions apart", async ({ page }) => {
  await visit(page, "write");
  const promises = new Set();
  for (const name of ["no-checksum", "alternating-bit", "no-second-ack"]) {
    await check(page, solution(`transfer/${name}`));
    await expect(verdict(page)).toContainText("It breaks the promise");
    promises.add(/“(.*?)”/.exec(await verdict(page).innerText())?.[1]);
  }
  expect(promises.size).toBe(3);
});

test("a detector is scored and drawn beside SWIM", async ({ page }) => {
  await visit(page, "write/detector");
  await check(page, solution("detector/direct-only"));
  await expect(verdict(page)).toContainText("Cut link, seed 1. It breaks the promise “accurate”");
  await expect(page.locator('[data-trial="crash"]')).toContainText(
    /10 seeds kept.*s.*SWIM \d\.\d\d s/,
  );
  await expect(chart(page, "detector-yours")).toContainText(/calls . dead/);
  await expect(chart(page, "detector-swim")).not.toContainText("dead");
});

test("runaway code is stopped, and the page goes on", async ({ page }) => {
  await visit(page, "write");
  await check(page, "\nfor (;;) {}");
  await expect(verdict(page)).toContainText("The code took over 20 million steps");
  await check(page, "const all = []; for (;;) all.push(new Uint8Array(1e6));");
  await expect(verdict(page)).toContainText("more than 64 MiB");
  await check(page, "(function down() { down(); })();");
  await expect(verdict(page)).toContainText("too deeply");

  await page.clock.install();
  await type(page, "for (;;) Array.prototype.indexOf.call({ length: 2 ** 52 }, 1);");
  await press(page, "Check");
  await press(page, "Stop");
  await expect(verdict(page)).toHaveText("Stopped.");
  await press(page, "Check");
  await expect(async () => {
    await page.clock.fastForward(16_000);
    await expect(verdict(page)).toContainText("took over 15 s", { timeout: 500 });
  }).toPass();
  await check(page, '// first\nthrow new Error("<b>mine</b>");\n');
  await expect(verdict(page)).toContainText("line 2: Error: <b>mine</b>");
  await press(page, "Go to line 2");
  await expect(page.locator(".cm-activeLine")).toContainText("throw");
});

test("a draft survives a reload, a link and a second tab; a link's code waits to be asked", async ({
  page,
  context,
}) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await visit(page, "write");
  await type(page, 'console.log("the link ran");');
  await press(page, "Copy link");
  await expect(page.getByText("Link copied.")).toBeVisible();
  const link = await page.evaluate(() => navigator.clipboard.readText());
  await type(page, "// my draft");
  await page.reload();
  await expect(editor(page)).toHaveText("// my draft");

  const other = await context.newPage();
  await other.goto(link);
  await expect(editor(other)).toContainText("the link ran");
  expect(other.workers()).toHaveLength(0);
  await type(other, "scribble");
  await press(other, "Run it");
  await expect(other.getByRole("log")).toContainText("0.0 sender: the link ran");
  await expect(editor(page)).toHaveText("// my draft");

  await press(other, "Replace my draft with it");
  await expect(editor(page)).toContainText("the link ran");
  await other.keyboard.press("ControlOrMeta+z");
  await expect(editor(page)).toHaveText("// my draft");
});

test("the first format's draft and link open", async ({ page }) => {
  await page.addInitScript(() => localStorage.setItem("taut-draft-1-detector", "// kept"));
  await visit(page, "write/detector");
  await expect(editor(page)).toHaveText("// kept");
  await page.goto(
    "./#/write?v=1&s=eJyrVkrOT0lVslJQ0tdXKM5ILEpNUdJRUCopykzMAYnml5YkpqeChIpTgVJWCua1AIbfDvw",
  );
  await press(page, "Run it");
  await expect(editor(page)).toHaveText("// shared");
  await expect(page.getByLabel("Trial")).toHaveValue("Outage");
});

test("a file is opened as it was saved, and downloaded as it stands", async ({ page }) => {
  const code = solution("transfer/right");
  await visit(page, "write");
  const buffer = Buffer.from(`\uFEFF${code.replaceAll("\n", "\r\n")}`, "utf16le");
  await page.locator("input[type=file]").setInputFiles({ name: "a.js", mimeType: "", buffer });
  await expect(editor(page)).toContainText("Selective Repeat");
  expect((await downloaded(page, page, "Download")).text).toBe(code);
  await openFile(page, "b.js", "%PDF-1.7");
  await expect(page.getByRole("alert")).toContainText("Cannot open b.js: it is a PDF");
});

for (const colorScheme of ["light", "dark"] as const) {
  test(`both exercises suit a phone, a keyboard and a screen reader, in ${colorScheme}`, async ({
    page,
  }) => {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width: 360, height: 740 });
    for (const route of ["write", "write/detector"]) {
      await visit(page, route);
      await page.getByText("What your code can use").click();
      await check(page, `${solution("transfer/right")}console.log(1); oops;`);
      await page.keyboard.press("Tab");
      await expect(page.getByRole("button", { name: "Download" })).toBeFocused();
      await expectAccessible(page);
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
    }
  });
}

test("any scene opens a network's trace, at its last event", async ({ page }) => {
  const stored = readFileSync(`${repository}/tests/web/stored-trace-1.json`, "utf8");
  await visit(page, "retransmits");
  await openFile(page, "run.json", `\uFEFF${stored}`);
  const drawing = chart(page, "trace");
  for (const text of ["ping", "<i>woke</i>", "crashed", "frozen", "3 datagrams", "1 did not"]) {
    await expect(drawing).toContainText(text);
  }
  expect(await playhead(page)).toBe(90);
  await expectAccessible(page);

  await openFile(page, "later.json", stored.replace('"version": 1', '"version": 2'));
  await expect(page.getByRole("alert")).toContainText("it has version 2, and this page reads 1");
  await openFile(page, "bad.json", stored.replace('"bytes": 4', '"bytes": null'));
  await expect(page.getByRole("alert")).toContainText("events[2].bytes is missing or wrong");

  const net = (await loadTaut()).simNet({ trace: true, link: { delayMs: 5, loss: 0.1 } });
  for (let index = 1; index <= 30; index++) {
    net.node(`10.0.0.${index}:7000`, { name: `n${index}` }).join(["10.0.0.1:7000"]);
  }
  net.advance(5000);
  const path = test.info().outputPath("mesh.json");
  writeFileSync(path, JSON.stringify(net.trace()));
  await page.locator("input[type=file]").setInputFiles(path);
  await expect(page.getByText("Seed 1, 30 nodes, 5,000 ms.")).toBeVisible();
  await press(page, "Earlier");
  await expect(drawing).toContainText("n30");
});

offline("the one file checks code from disk, and the code has no network", async ({ page }) => {
  const requests: string[] = [];
  await page.context().setOffline(true);
  page.context().on("request", (request) => requests.push(request.url()));
  await page.goto(`${pathToFileURL(`${repository}/web/dist/taut.html`)}#/write`);
  await check(page, "console.log(typeof fetch, typeof indexedDB, typeof localStorage);");
  await expect(page.getByRole("log")).toContainText("undefined undefined undefined");
  await page.reload();
  await expect(summary(page)).toContainText("there is no function called sender");
  expect(requests.filter((url) => !/^(file|blob|data):/.test(url))).toEqual([]);
});
