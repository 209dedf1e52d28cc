import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { chart, downloaded, expect, openFile, press, test, visit } from "./fixtures";
import { repository } from "./site";

const sample = readFileSync(`${repository}/web/src/scenes/recording/sample.jsonl`, "utf8");
const program = `${repository}/build/release/bin/taut`;

const summary = (page) => page.locator(".opener [role=status]");
const explanation = (page) => page.locator(".why");
const findings = (page, kind) => page.locator(`[data-findings="${kind}"]`);

/** Starts `taut node`, and gives it with its address. */
async function startNode(cwd, name, ...flags) {
  const common = ["--bind", "127.0.0.1:0", "--key-file", "mesh.key", "--metadata", "private"];
  const options = { cwd, timeout: 100_000, killSignal: "SIGKILL" } as const;
  const node = spawn(program, ["node", "--name", name, ...common, ...flags], options);
  let said = "";
  node.stdout.on("data", (text) => (said += text));
  const hasSaid = (words) => expect.poll(() => said).toMatch(words);
  await hasSaid(/127\.0\.0\.1:\d+/);
  return { node, hasSaid, address: /127\.0\.0\.1:\d+/.exec(said)[0] };
}

test("a sealed node's recording explains a member's death, and holds no secret", async ({
  page,
}) => {
  test.skip(process.platform !== "linux", "taut node is built only on Linux");
  const folder = test.info().outputPath();
  const key = execFileSync(program, ["keygen"], { encoding: "utf8" });
  mkdirSync(folder, { recursive: true });
  writeFileSync(`${folder}/mesh.key`, key, { mode: 0o600 });
  const station = await startNode(folder, "station", "--record", "run.jsonl");
  const robot = await startNode(folder, "<img src=x>🤖", "--join", station.address);
  try {
    await robot.hasSaid("in a cluster");
    station.node.stdin.write("private greeting\n");
    await robot.hasSaid("private greeting");
    robot.node.kill("SIGKILL");
    await once(robot.node, "exit");
    station.node.stdin.write("private farewell\n");
    await expect.poll(() => readFileSync(`${folder}/run.jsonl`, "utf8")).toContain('"dead"');
  } finally {
    for (const { node } of [station, robot]) node.kill("SIGKILL");
  }
  const recorded = readFileSync(`${folder}/run.jsonl`, "utf8");
  expect(recorded).not.toContain("private");
  // A key or a token would be a long word in any spelling.
  expect(recorded).not.toMatch(/[\w+/]{20}/);

  await visit(page, "chase");
  await page.locator("input[type=file]").setInputFiles(`${folder}/run.jsonl`);
  await expect(summary(page)).toContainText(/run.jsonl. Node station .* breaks off/);
  await expect(explanation(page)).toContainText(
    "Now believes <img src=x>🤖 to be dead: it did not refute the suspicion in time.",
  );
  await expect(findings(page, "verdict")).toContainText(
    "no probe was answered, direct or indirect",
  );
  await expect(findings(page, "retransmit")).toContainText("before the retransmission timer fired");
  await expect(page.locator("main img")).toHaveCount(0);
  await expect(page.locator("main")).not.toContainText(/seed|undefined|NaN/i);
});

test("each retransmit of the sample can be reached, and shows its packets", async ({ page }) => {
  await visit(page, "recording");
  const list = findings(page, "retransmit");
  await press(list, "Previous");
  await list.getByRole("slider").fill("0");
  await list.getByRole("button", { name: /packet 3 with message 4 to drone/ }).click();
  await expect(explanation(page)).toContainText("acknowledged while packet 1 was not");
  await expect(chart(page, "packets")).toContainText("declared lost");
  await expect(chart(page, "packets").locator(".datagram.dashed")).toHaveCount(1);
  const { text } = await downloaded(page, chart(page, "run"), "CSV");
  expect(text.match(/,"?packet \d+/g)).toHaveLength(sample.match(/"replaces"/g).length);
});

test("a dropped file opens, and a bad one leaves the last in place", async ({ page }) => {
  await page.setViewportSize({ width: 360, height: 740 });
  await visit(page, "recording");
  const dataTransfer = await page.evaluateHandle(
    (text) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([text], "long.log"));
      return transfer;
    },
    sample.replaceAll("drone", "d".repeat(128)),
  );
  await page.locator("main").dispatchEvent("drop", { dataTransfer });
  await expect(summary(page)).toContainText("long.log");
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);

  await openFile(page, "new.jsonl", sample.replace('"version":1', '"version":2'));
  await expect(page.getByRole("alert")).toContainText("Cannot open new.jsonl: it has version 2");
  await page.evaluate(() => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([new Uint8Array(2 ** 26 + 1)], "big.jsonl"));
    dispatchEvent(new DragEvent("drop", { dataTransfer: transfer }));
  });
  await expect(page.getByRole("alert")).toContainText("larger than 64 MiB");
  await expect(summary(page)).toContainText("long.log");
});
