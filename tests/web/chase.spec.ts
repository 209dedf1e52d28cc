import { csvParse, max } from "d3";
import {
  expectFigures,
  expectInsideItsCard,
  expectNoOverflow,
  hasStalled,
  numberIn,
} from "./figures";
import {
  chart,
  downloaded,
  expect,
  press,
  rerun,
  scrubTo,
  test,
  traceHash,
  visit,
} from "./fixtures";
import { openRun, taut } from "./truth";

async function score(page, label) {
  const cells = await page
    .getByRole("row", { name: new RegExp(`^${label} \\d`) })
    .getByRole("cell")
    .allInnerTexts();
  const [p50, p99, wire] = cells.map((text) => Number(text.replace(/[^\d.]/g, "")));
  return { p50, p99, wire };
}

test.describe("with motion", () => {
  test.use({ reducedMotion: "no-preference" });

  test("is the landing page, plays by itself, and both receivers follow the cursor", async ({
    page,
  }) => {
    await page.goto("./");
    await expect(page.getByRole("button", { name: "Pause" })).toBeVisible();
    const arena = chart(page, "chase").locator("svg");
    await arena.hover({ position: { x: 40, y: 30 } });
    const corner = await arena.boundingBox();
    for (const follower of await arena.locator(".follower").all()) {
      await expect
        .poll(async () => {
          const { x, y, width, height } = await follower.boundingBox();
          return Math.hypot(x + width / 2 - corner.x - 40, y + height / 2 - corner.y - 30);
        })
        .toBeLessThan(3);
    }
    expect(await arena.locator(".follower").count()).toBe(2);

    const firstRound = await traceHash(page).innerText();
    await scrubTo(page, 59_900);
    await press(page, "Play");
    await expect(traceHash(page)).not.toHaveText(firstRound);
    await expect(page.getByRole("button", { name: "Pause" })).toBeVisible();
  });
});

test("stands still under reduced motion, and shows the trade as the controls change", async ({
  page,
}) => {
  await visit(page, "chase");
  await expect(page.getByRole("button", { name: "Play" })).toBeVisible();
  await scrubTo(page, 60_000);
  const [taut, tcp] = [await score(page, "taut"), await score(page, "TCP model")];
  expect(taut.p99 * 2).toBeLessThan(tcp.p99);

  await rerun(page, () => page.getByRole("radio", { name: "Tuned" }).check());
  expect((await score(page, "Tuned TCP model")).p99).toBeLessThan(tcp.p99);
  await rerun(page, () => page.getByLabel("1 unordered").check());
  await rerun(page, () => page.getByLabel("On", { exact: true }).check());
  const repaired = await score(page, "taut with repair");
  expect(repaired.p99).toBeLessThan(taut.p99);
  expect(repaired.wire).toBeGreaterThan(taut.wire);

  await rerun(page, () => page.getByLabel("taut's floor").press("End"));
  await rerun(page, () => page.getByRole("slider", { name: "Loss" }).press("Home"));
  await rerun(page, () => page.getByRole("slider", { name: "Delay" }).press("ArrowRight"));
  expect(await score(page, "taut with repair")).toMatchObject({ p50: 20, p99: 20 });
  await rerun(page, () => press(page, "Another seed"));
  await expect(page.getByLabel("Seed", { exact: true })).toHaveValue("2");
});

function round(loss, keys = {}) {
  const workload = { type: "stream", perSecond: 30, bytes: 32 };
  const flows = [{ workload: { ...workload, ...keys } }, { transport: { type: "tcp" }, workload }];
  return { durationMs: 60_000, warmupMs: 2000, link: { delayMs: 15, loss }, flows };
}

async function expectVerdict(page, [ours, theirs]) {
  const verdict = await page.locator(".verdict").innerText();
  const isStall = hasStalled(ours) || hasStalled(theirs);
  expect(verdict.includes("stalled"), verdict).toBe(isStall);
  expect(verdict.includes("bytes"), verdict).toBe(!isStall);
  const [low, high] = [ours, theirs].map(({ latencyMs }) => latencyMs.p99).sort((a, b) => a - b);
  const factor = Number(verdict.match(/([\d.]+)×/)?.[1] ?? 1);
  if (isStall) expect(factor).toBeLessThanOrEqual(high / low);
  else expect(Math.abs(factor - high / low)).toBeLessThanOrEqual(0.05);
}

async function expectLagInsideItsChart(page) {
  const { heights, top } = await chart(page, "chase-lag").evaluate((figure) => {
    const boxes = (selector) =>
      [...figure.querySelectorAll(selector)].map((each) => each.getBoundingClientRect());
    return {
      heights: boxes("path.stroke").map(({ y }) => y),
      top: Math.min(...boxes(".axis line").map(({ y }) => y)),
    };
  });
  expect(Math.min(...heights)).toBeGreaterThanOrEqual(top - 2);
}

test("from a clean link to a stalled one, every figure is the report's at that moment", async ({
  page,
}) => {
  test.slow();
  let stalls = 0;
  for (const loss of [0, 0.08, 0.2, 0.25, 0.3]) {
    await openRun(page, "chase", round(loss));
    for (const durationMs of [10_000, 24_600, 41_000, 60_000]) {
      await scrubTo(page, durationMs);
      const report = taut.run({ ...round(loss), durationMs });
      await expectFigures(page.locator(".scoreboard"), report);
      await expectVerdict(page, report.flows);
      await expectLagInsideItsChart(page);

      // A receiver that is seconds behind must not have a p99 that looks settled.
      const label = await page.locator(".receiver.tone-tcp .name").textContent();
      if (numberIn(label) < 2000) continue;
      stalls++;
      await expect(page.locator(".scoreboard .tone-tcp .headline")).toContainText("≥");
      await expect(page.locator(".scoreboard .note")).toContainText(
        `TCP model has stalled, with ${report.flows[1].missing.waiting.toLocaleString("en")} late messages`,
      );
      const rows = csvParse((await downloaded(page, chart(page, "chase-lag"), "CSV")).text);
      expect(max(rows, (row) => Math.round(row["Behind (ms)"]))).toBeGreaterThanOrEqual(
        numberIn(label),
      );
    }
  }
  expect(stalls).toBeGreaterThan(0);
});

test("class 0 says how much it lost, beside the p99 that leaves that out", async ({ page }) => {
  for (const loss of [0.02, 0.3]) {
    await openRun(page, "chase", round(loss, { class: 0 }), { t: 60_000 });
    for (const place of [".verdict", ".scoreboard .note"]) {
      const [, share] = (await page.locator(place).innerText()).match(/taut lost ([\d.]+)%/);
      expect(Math.abs(share / 100 / loss - 1)).toBeLessThan(0.3);
    }
  }
});

test("on a phone the controls are in sight together with the arena, and with the verdict", async ({
  page,
}) => {
  await page.setViewportSize({ width: 320, height: 568 });
  await openRun(page, "chase", round(0.3), { t: 60_000 });
  await expectNoOverflow(page);
  await expectInsideItsCard(page.locator(".scoreboard table"));
  const arena = chart(page, "chase").locator(".canvas");
  for (const parts of [
    [arena, page.locator(".controls")],
    [page.locator(".controls"), page.locator(".scoreboard")],
  ]) {
    await parts[0].evaluate((upper) => upper.scrollIntoView());
    for (const part of parts) await expect(part).toBeInViewport({ ratio: 0.99 });
  }
});

for (const [width, height] of [
  [1280, 720],
  [1024, 768],
]) {
  test(`all of it fits a projector of ${width} × ${height}`, async ({ page }) => {
    await page.setViewportSize({ width, height });
    await openRun(page, "chase", round(0.3, { class: 0 }), { t: 60_000 });
    await press(page, "Present");
    for (const part of await page.locator(".chase > *, .player").all()) {
      await expect(part).toBeInViewport({ ratio: 1 });
    }
    await expectNoOverflow(page);
  });
}
