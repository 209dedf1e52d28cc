import { csvParse } from "d3";
import {
  chart,
  downloaded,
  expect,
  playhead,
  press,
  rerun,
  scrubTo,
  test,
  traceHash,
  visit,
} from "./fixtures";

async function score(page, label) {
  const cells = await page
    .getByRole("row", { name: new RegExp(`^${label} \\d`) })
    .getByRole("cell")
    .allInnerTexts();
  const [p50, p99, wire] = cells.map((text) => Number(text.replace(/[^\d.]/g, "")));
  return { p50, p99, wire };
}

test.describe("chase", () => {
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
    expect(await score(page, "taut with repair")).toMatchObject({ p50: 25, p99: 25 });
    await rerun(page, () => press(page, "Another seed"));
    await expect(page.getByText("seed 2")).toBeVisible();
  });
});

test.describe("retransmits", () => {
  test("explains each retransmit, and shows a packet's frames and bytes", async ({ page }) => {
    await visit(page, "retransmits");
    const packets = page.getByRole("complementary", { name: "Packets" });
    await expect(packets).toContainText("A later packet was acknowledged");
    await expect(packets).toContainText("The timer was set by");
    await expect(chart(page, "sequence-tcp")).toContainText("TCP model");
    await expect(chart(page, "sequence-tcp")).toContainText("waits behind a hole");
    await expect(chart(page, "rtt-taut")).toContainText("floor");

    await packets
      .getByRole("button", { name: /message 11/ })
      .first()
      .click();
    await expect(packets.locator(".why")).toContainText("No ack came");
    await expect(packets.locator(".bytes").first()).toHaveText(/^([0-9a-f]{2} )+$/);
  });

  test("a click drops a packet, and the run is shown with and without the drop", async ({
    page,
  }) => {
    await visit(page, "retransmits");
    const original = await traceHash(page).innerText();
    const diagram = chart(page, "sequence-taut");
    const slowest = diagram.locator("figcaption");
    await rerun(page, () => press(page, "Undo all drops"));
    await expect(slowest).toContainText("Message 0 is the slowest");
    const clean = await traceHash(page).innerText();
    expect(clean).not.toBe(original);

    await diagram.locator(".packet", { hasText: /with message 7$/ }).click();
    await rerun(page, () => press(page, "Drop this packet"));
    await expect(page.getByText(/Message 7: 15 ms becomes \d+/)).toBeVisible();
    await expect(slowest).toContainText("Message 7 is the slowest");
    await page.getByLabel("Without").check();
    await expect(slowest).toContainText("Message 0 is the slowest");
    await press(page, "Undo this drop");
    await expect(traceHash(page)).toHaveText(clean);
  });

  test("class 1 never waits behind a hole, and class 0 is never resent", async ({ page }) => {
    await visit(page, "retransmits");
    const diagram = chart(page, "sequence-taut");
    await expect(diagram).toContainText("waits behind a hole");
    await rerun(page, () => page.getByLabel("1 unordered").check());
    await expect(diagram).not.toContainText("waits behind a hole");
    await rerun(page, () => page.getByLabel("0 unreliable").check());
    await expect(page.getByRole("heading", { name: "taut: 0 resent" })).toBeVisible();
  });

  test("plays, steps and scrubs back to the same picture, by keyboard too", async ({ page }) => {
    await visit(page, "retransmits");
    await page.getByText("Events as text").press("Enter");
    const picture = () => chart(page, "sequence-taut").locator(".canvas").innerHTML();
    await scrubTo(page, 170);
    const before = await picture();

    await page.keyboard.press(".");
    const stepped = await playhead(page);
    expect(stepped).toBeGreaterThan(170);
    await expect(page.locator(".event-log tbody tr").last()).toContainText(stepped.toFixed(1));
    await press(page, "Step back");
    expect(await playhead(page)).toBeLessThanOrEqual(170);

    await page.getByLabel("Speed").selectOption("2");
    await press(page, "Play");
    await expect.poll(() => playhead(page)).toBe(600);
    expect(await picture()).not.toBe(before);
    await scrubTo(page, 170);
    expect(await picture()).toBe(before);

    await press(page, "Zoom in");
    await expect(page.getByText("Showing 0 ms to 300 ms")).toBeVisible();
    await press(page, "Later");
    await expect(page.getByText("Showing 150 ms to 450 ms")).toBeVisible();
  });
});

test("the trade sweeps to the end, exports its charts, and opens the p99 message", async ({
  page,
}) => {
  await visit(page, "trade");
  await expect(page.locator(".batch")).toContainText("all made in this tab", { timeout: 90_000 });
  const byLoss = chart(page, "p99-by-loss");
  const rows = csvParse((await downloaded(page, byLoss, "CSV")).text);
  const p99 = (series) =>
    Number(
      rows.find((row) => row.series === series && row["Loss in each direction (%)"] === "5")[
        "p99 latency (ms)"
      ],
    );
  expect(p99("taut")).toBeLessThan(p99("TCP model"));
  await expect(byLoss).toContainText(
    rows.some(({ series }) => series.endsWith("measured"))
      ? "Outlines were measured"
      : "nothing was measured",
  );

  const svg = await downloaded(page, byLoss, "SVG");
  const exported = await page.evaluate((text) => {
    const file = new DOMParser().parseFromString(text, "image/svg+xml");
    return {
      root: file.documentElement.localName,
      text: file.documentElement.textContent,
      stroke: file.querySelector(".stroke").getAttribute("stroke"),
    };
  }, svg.text);
  expect(exported).toEqual({
    root: "svg",
    text: expect.stringContaining("p99 latency (ms)"),
    stroke: expect.stringMatching(/^rgb/),
  });

  const figure = page.getByRole("row", { name: /^TCP model/ }).getByRole("button");
  const latency = await figure.innerText();
  await figure.click();
  await expect(page).toHaveURL(/#\/retransmits\?/);
  await expect(chart(page, "sequence-tcp").locator("figcaption")).toContainText(latency);
  await expect(page.locator(".packet.selected").first()).toBeAttached();
  await expect(page.getByLabel("taut's floor")).toBeHidden();
});

test.describe("gossip", () => {
  async function beliefsAbout(page, name) {
    const rows = csvParse((await downloaded(page, chart(page, "beliefs"), "CSV")).text);
    return rows.filter((row) => row.about === name && row.node !== name).map((row) => row.belief);
  }

  test("opens on five nodes, one cut off and healed, beside other seeds", async ({ page }) => {
    await visit(page, "gossip");
    await expect(page.locator(".node")).toHaveCount(5);
    await scrubTo(page, 10_900);
    await expect(page.locator(".node.apart")).toContainText("n5");
    expect(await beliefsAbout(page, "n5")).toEqual(Array(4).fill("dead"));
    await page.getByRole("slider", { name: "Time" }).press("End");
    expect(await beliefsAbout(page, "n5")).toEqual(Array(4).fill("alive"));
    await expect(page.locator(".batch")).toContainText("50 runs");
    await expect(chart(page, "seeds")).toContainText(/first suspicion: median \d/);
  });

  test("nodes can be crashed, restarted, paused, added, cut off and healed by hand", async ({
    page,
  }) => {
    await visit(page, "gossip");
    await rerun(page, () => press(page, "Remove all actions"));
    const act = async (atMs, name) => {
      await scrubTo(page, atMs);
      await rerun(page, () => press(page, name));
    };
    await page.locator(".node", { hasText: "n3" }).click();
    await act(4000, "Crash");
    await scrubTo(page, 14_000);
    expect(await beliefsAbout(page, "n3")).toEqual(Array(4).fill("dead"));
    await act(14_000, "Restart");
    await act(18_000, "Pause 1.5 s");
    await expect(page.locator(".node.paused")).toContainText("n3");
    await act(22_000, "Add a node");
    await scrubTo(page, 25_000);
    expect(await beliefsAbout(page, "n6")).toEqual(Array(5).fill("alive"));
    await act(25_000, "Cut off");
    await act(26_000, "Heal");
    await act(30_000, "Split in two");
    await expect(page.locator(".node.apart")).toHaveCount(3);
    await expect(page.locator(".timings tbody tr")).toHaveCount(8);
  });

  test("an exported mesh has its packets under its nodes, as on the page", async ({ page }) => {
    await visit(page, "gossip");
    const { text } = await downloaded(page, chart(page, "mesh"), "SVG");
    const trails = await page.locator(".trail[d^=M]").first().getAttribute("d");
    expect(text.indexOf(trails)).toBeGreaterThan(0);
    expect(text.indexOf(trails)).toBeLessThan(text.indexOf('class="node'));
  });

  test("an arrow key scrubs from where playing has got to", async ({ page }) => {
    await visit(page, "gossip");
    const time = page.getByRole("slider", { name: "Time" });
    await time.press("Home");
    await time.press("k");
    await expect(page.locator(".node.apart")).toBeVisible();
    await time.press("ArrowRight");
    expect(await playhead(page)).toBeGreaterThan(4000);
  });

  test("draws 200 nodes", async ({ page }) => {
    await visit(page, "gossip");
    await rerun(page, () => page.getByLabel("Nodes").press("End"));
    await expect(page.locator(".node")).toHaveCount(200);
    await scrubTo(page, 3500);
    expect(await beliefsAbout(page, "n200")).toEqual(Array(199).fill("alive"));
  });
});
