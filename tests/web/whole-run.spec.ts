// The sequence diagrams draw a stretch, but what the page says has to be true of the whole run.

import { csvParse } from "d3";
import { sceneFor } from "../../web/src/scenes/home";
import {
  chart,
  downloaded,
  expect,
  openFile,
  playhead,
  press,
  rerun,
  test,
  traceHash,
  visit,
} from "./fixtures";
import {
  durations,
  example,
  examples,
  expectDuration,
  latencies,
  openRun,
  setupOf,
  shownScenario,
  taut,
  traced,
} from "./truth";

async function stretch(page) {
  const [start, end] = durations(await page.locator(".pager .note").innerText());
  return { start, end };
}

async function turn(page, name) {
  const before = await page.locator(".pager .note").innerText();
  await press(page, name);
  await expect(page.locator(".pager .note")).not.toHaveText(before);
}

function captionOf(page, flow) {
  return chart(page, `sequence-${flow}`).locator("figcaption .note").innerText();
}

async function eventRows(page) {
  const log = page.locator(".event-log");
  if ((await log.getAttribute("open")) === null) await log.locator("summary").click();
  const { text } = await downloaded(page, log, "Download all as CSV");
  return csvParse(text).map((row) => ({
    atMs: Number(row["Time (ms)"]),
    where: row.Where,
    text: row["What happened"],
  }));
}

async function pick(page, flow, name: RegExp) {
  const options = page.locator(`select[aria-label=Packet] option[value^="${flow}:"]`);
  const id = await options.filter({ hasText: name }).first().getAttribute("value");
  await page.getByLabel("Packet", { exact: true }).selectOption(id);
}

async function drop(page, flow, name: RegExp) {
  await pick(page, flow, name);
  await rerun(page, () => press(page, "Drop this packet"));
}

async function expectTrueCaptions(page, report) {
  const { start, end } = await stretch(page);
  for (const { name } of report.flows) {
    const caption = await captionOf(page, name);
    const done = latencies(report, name);
    const [, missing] =
      /by the end of the run: \D*(?:\d+ messages from )?(\d+)/.exec(caption) ?? [];
    if (missing) expect(done.has(Number(missing)), caption).toBe(false);

    const underWay = [...done.values()].filter(
      ({ atMs, latencyMs }) =>
        atMs >= start + 1 && atMs - latencyMs >= start && atMs - latencyMs <= end - 1,
    );
    const [, message] = /Message (\d+) is the slowest/.exec(caption) ?? [];
    if (!message) {
      expect(underWay, caption).toEqual([]);
      continue;
    }
    const { latencyMs } = done.get(Number(message));
    expectDuration(durations(caption)[0], latencyMs, caption);
    expect(
      underWay.filter((other) => other.latencyMs > latencyMs),
      caption,
    ).toEqual([]);
  }
}

for (const { name, text, scenario } of examples) {
  test(`what the page says of ${name} is what its run did`, async ({ page }) => {
    const report = traced(scenario, "delivered", "action");
    await visit(page, "retransmits");
    await openFile(page, name, text);
    await expect(traceHash(page)).toHaveText(report.traceHash);
    await expect(page.getByRole("heading", { name: scenario.title })).toBeVisible();
    await expect(page.getByText(scenario.description)).toBeVisible();

    const rows = await eventRows(page);
    const rowsLike = (words) => rows.filter((row) => words.test(row.text));
    const timesOf = (type) =>
      report.events.filter((event) => event.type === type).map(({ atMs }) => atMs);
    expect(rowsLike(/^Sends /).length).toBe(report.packets);
    expect(
      rowsLike(/is delivered after/)
        .map(({ atMs }) => atMs)
        .join(),
    ).toBe(timesOf("delivered").join());
    expect(rowsLike(/^Action: /).map(({ atMs }) => atMs)).toEqual(timesOf("action"));
    expect(rowsLike(/undefined|NaN/)).toEqual([]);
    if (sceneFor(scenario, "retransmits") !== "retransmits") return;

    await expectTrueCaptions(page, report);
    await turn(page, "Later");
    await expectTrueCaptions(page, report);
    await turn(page, "Zoom in");
    const wider = page.getByRole("button", { name: "Zoom out" });
    while (await wider.isEnabled()) {
      const before = await stretch(page);
      await turn(page, "Zoom out");
      const { start, end } = await stretch(page);
      expect(end - start).toBeGreaterThan(before.end - before.start);
    }
    await expectTrueCaptions(page, report);
  });
}

test("the CSV of a large mesh has every node's packets", async ({ page }) => {
  const nodes = Array.from({ length: 32 }, (_, index) => `n${index + 1}`);
  const actions = [{ type: "partition", atMs: 2000, nodes }] as const;
  const scenario = { durationMs: 12_000, mesh: { nodes: 64 }, actions };
  await openRun(page, "gossip", scenario);
  const sent = (await eventRows(page)).filter(({ text }) => text.startsWith("Sends "));
  expect(new Set(sent.map(({ where }) => where)).size).toBe(64);
  expect(sent.length).toBe(taut.run(scenario).packets);
});

test.describe("a drop whose recovery is outside the stretch", () => {
  async function expectTrueEffects(page, flow) {
    const scenario = await shownScenario(page);
    const spared = { ...scenario, actions: scenario.actions.slice(0, -1) };
    const [without, withDrop] = [spared, scenario].map((each) =>
      latencies(traced(each, "delivered"), flow),
    );
    const changed = [...without.keys()].filter(
      (message) =>
        Math.abs(without.get(message).latencyMs - withDrop.get(message).latencyMs) > 0.05,
    );
    const lines = await page.locator(".effects li").allInnerTexts();
    expect(changed.length).toBeGreaterThan(0);
    changed.slice(0, 8).forEach((message, index) => {
      expect(lines[index]).toMatch(`Message ${message}:`);
      expectDuration(durations(lines[index])[0], without.get(message).latencyMs);
      expectDuration(durations(lines[index])[1], withDrop.get(message).latencyMs);
    });
    if (changed.length > 8) expect(lines[8]).toMatch(`and ${changed.length - 8} more`);
    await expectTrueCaptions(page, traced(scenario, "delivered"));
    await expect(page.locator(".with-aside")).not.toContainText("never");
  }

  test("of TCP's first packet has its real cost, and the resent hello its reason", async ({
    page,
  }) => {
    await visit(page, "retransmits");
    await drop(page, "tcp", /hello/);
    await expectTrueEffects(page, "tcp");
    await turn(page, "Zoom out");
    await page.getByLabel("Packet", { exact: true }).selectOption("");
    await expect(page.locator(".retransmits").last()).toContainText(
      "No answer came to the last hello",
    );
  });

  for (const flow of ["taut", "tcp"]) {
    test(`of the last ${flow} packet shown has its real cost`, async ({ page }) => {
      await visit(page, "retransmits");
      await rerun(page, () => press(page, "Undo all drops"));
      await turn(page, "Zoom in");
      await drop(page, flow, /message 11$/);
      await expectTrueEffects(page, flow);
    });
  }
});

test("a link opens at its time, wherever in the run that is", async ({ page }) => {
  for (const view of [{ t: 5000 }, { t: 19_990 }, { t: 7000, from: 100, span: 300 }]) {
    await openRun(page, "retransmits", example("radio-link.json"), view);
    await expect.poll(() => playhead(page)).toBe(view.t);
  }
});

test("a link to an event opens with that event shown", async ({ page, context }) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await openRun(page, "retransmits", example("radio-link.json"), { t: 300 });
  const latest = page.locator(".event-log tbody tr").last();
  for (let step = 0; step < 6; step++) {
    await page.keyboard.press(".");
    await page.getByText("Events as text").click();
    await press(page, "Copy link");
    // The list is filled by the `toggle` event, which comes after the click: until then it is old.
    await page.evaluate(
      () => new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn))),
    );
    const event = await latest.textContent();
    await page.reload();
    await page.getByText("Events as text").click();
    await expect(latest).toHaveText(event);
    await page.getByText("Events as text").click();
  }
});

test("a p99 opens captioned with its own message", async ({ page }) => {
  for (const name of ["head-of-line.json", "request-reply.json"]) {
    const scenario = example(name);
    for (const { name: flow, p99Message } of taut.run(scenario).flows) {
      const { message, copy, dueMs, latencyMs } = p99Message;
      const alone = { ...scenario, flows: scenario.flows.filter((each) => each.name === flow) };
      const view = { message, copy, from: dueMs - 5, span: latencyMs + 10 };
      await openRun(page, "retransmits", alone, view);
      const caption = await captionOf(page, flow);
      expect(caption).toMatch(`Message ${message} took`);
      expectDuration(durations(caption)[0], latencyMs, caption);
    }
  }
});

test("the introduction promises no second transport beside a lone flow", async ({ page }) => {
  const flows = [{ workload: { type: "requestReply" as const } }];
  await openRun(page, "retransmits", { durationMs: 200, link: { delayMs: 15 }, flows });
  await expect(page.locator(".lead")).toContainText("by taut or by a model");
});

test("without the drop, the text, the files and the link are all of that run", async ({ page }) => {
  await visit(page, "retransmits");
  await rerun(page, () => press(page, "Undo all drops"));
  const clean = await traceHash(page).innerText();
  const cleanRows = await eventRows(page);
  const cleanText = await page.locator(".event-log tbody").innerText();
  await drop(page, "tcp", /message 11$/);
  expect(await eventRows(page)).not.toEqual(cleanRows);

  await page.getByLabel("Without").check();
  await expect(traceHash(page)).toHaveText(clean);
  expect(await page.locator(".event-log tbody").innerText()).toBe(cleanText);
  expect(await eventRows(page)).toEqual(cleanRows);
  expect(taut.run(await shownScenario(page)).traceHash).toBe(clean);

  await page.reload();
  await expect(traceHash(page)).toHaveText(clean);
  await expect(page.getByLabel("Without")).toBeChecked();
  await rerun(page, () => page.getByLabel("With your drop").check());
});

test("the text near the playhead names each action", async ({ page }) => {
  await openRun(page, "retransmits", example("restart.json"), { t: 2000 });
  await page.getByText("Events as text").click();
  await expect(page.locator(".event-log")).toContainText("Action: crash receiver.");
});

test.describe("the controls keep", () => {
  async function droppedCargo(page) {
    const { events } = traced(await shownScenario(page), "packet");
    return events
      .filter(({ fate }) => fate === "dropped")
      .map(
        ({ flow, kind, messages }) =>
          `${flow} ${messages.map(({ message }) => message).join() || kind}`,
      )
      .sort();
  }

  test("packets dropped by hand", async ({ page }) => {
    await visit(page, "retransmits");
    await rerun(page, () => press(page, "Undo all drops"));
    await drop(page, "taut", /message 7$/);
    await drop(page, "taut", /welcome/);
    await drop(page, "tcp", /message 9$/);
    const changes = [
      () => page.getByRole("slider", { name: "Delay" }).press("ArrowLeft"),
      () => page.getByRole("slider", { name: "Jitter" }).press("ArrowRight"),
      () => page.getByRole("radio", { name: "Tuned" }).check(),
      () => press(page, "Another seed"),
      () => page.reload().then(() => page.getByRole("slider", { name: "Delay" }).press("Home")),
    ];
    for (const change of changes) {
      await rerun(page, change);
      expect(await droppedCargo(page)).toEqual(["taut 7", "taut welcome", "tcp 9"]);
    }
  });

  test("a drop whose packet is not sent for a while, and say so", async ({ page }) => {
    await visit(page, "retransmits");
    await page
      .getByRole("button", { name: /message 11/ })
      .first()
      .click();
    await rerun(page, () => press(page, "Drop this packet"));
    const hash = await traceHash(page).innerText();
    await rerun(page, () => page.getByLabel("0 unreliable").check());
    await expect(page.locator(".what-if")).toContainText("has no effect now");
    await page.getByLabel("2 ordered").check();
    await expect(traceHash(page)).toHaveText(hash);
  });

  test("a file's flows apart", async ({ page }) => {
    const scenario = { ...example("request-reply.json"), durationMs: 5000 };
    scenario.flows[1].transport.redundancy = 2;
    Object.assign(scenario.flows[3].transport, { rtoFloorMs: 30, congestion: "bbr" });
    await openRun(page, "retransmits", scenario);
    const { flows } = await shownScenario(page);

    await page.getByLabel("taut flow to change").selectOption("taut-repair");
    await page.getByLabel("TCP flow to change").selectOption("tcp-tuned");
    await rerun(page, () => page.getByLabel("Off", { exact: true }).check());
    await rerun(page, () => page.getByRole("radio", { name: "Stock" }).check());
    const changed = (await shownScenario(page)).flows;
    expect([changed[0], changed[2]]).toEqual([flows[0], flows[2]]);

    await rerun(page, () => page.getByLabel("On", { exact: true }).check());
    await rerun(page, () => page.getByRole("radio", { name: "Tuned" }).check());
    expect((await setupOf(page.url())).scenario.flows).toEqual(flows);
  });
});
