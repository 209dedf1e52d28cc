// Every duration in a lesson's prose, against a run of the step's scenario made apart from the page.
// unit/lesson-figures.test.ts has the lessons on the textbook, congestion and routes.

import { chart, expect, playhead, press, test } from "./fixtures";
import { visitStep } from "./lesson-steps";
import { durations, expectDuration, latencies, setupOf, traced } from "./truth";

function factsOf(scenario) {
  const report = traced(scenario, "packet", "held", "delivered", "rtt", "member");
  const eventsOf = (flow, type) =>
    report.events.filter((event) => event.type === type && event.flow === report.flows[flow]?.name);
  const sendings = (flow, wanted) =>
    eventsOf(flow, "packet").filter(({ messages }) =>
      messages.some(({ message }) => message === wanted),
    );
  return {
    report,
    eventsOf,
    sendings,
    link: scenario.link,
    actions: scenario.actions,
    samples: eventsOf(0, "rtt").filter(({ node }) => node === "sender"),
    floor: (flow) => scenario.flows[flow].transport.rtoFloorMs,
    took: (flow, message) => latencies(report, report.flows[flow].name).get(message).latencyMs,
    resentAfter: (flow, message) =>
      sendings(flow, message)[1].atMs - sendings(flow, message)[0].atMs,
    latency: (flow) => report.flows[flow].latencyMs,
    change: (type) => report.mesh.changes.find((each) => each.type === type),
  };
}

type Facts = ReturnType<typeof factsOf>;

/** The durations that each step states, in order. */
const stated: Record<string, (facts: Facts) => number[]> = {
  "loss/1": ({ resentAfter, took }) => [resentAfter(0, 2), took(0, 2), took(0, 1)],
  "loss/2": ({ resentAfter, link }) => [resentAfter(0, 10), 2 * link.delayMs],
  "loss/3": () => [],
  "window/1": ({ sendings, took }) => [
    sendings(0, 2)[0].atMs - sendings(0, 0)[0].atMs,
    took(0, 11),
  ],
  "window/2": ({ took }) => [took(1, 11), took(0, 11)],
  "rtt/1": ({ samples }) => {
    const { srttMs, rttvarMs, rtoMs } = samples.at(-1);
    const values = samples.map(({ sampleMs }) => sampleMs);
    return [Math.min(...values), Math.max(...values), srttMs, rttvarMs, rtoMs];
  },
  "rtt/2": ({ samples, link, actions: [change] }) => [
    2 * link.delayMs,
    change.atMs,
    2 * change.delayMs,
    Math.max(...samples.filter(({ atMs }) => atMs > change.atMs).map(({ rtoMs }) => rtoMs)),
    samples.at(-1).rtoMs,
  ],
  "rtt/3": () => [],
  "floor/1": ({ floor, link, took, resentAfter }) => [
    floor(0),
    floor(1),
    2 * link.delayMs,
    took(0, 7),
    took(1, 7),
    resentAfter(0, 7),
    resentAfter(1, 7),
    floor(1),
  ],
  "floor/2": ({ floor, link, took }) => [
    2 * link.delayMs,
    floor(0),
    floor(1),
    took(0, 9),
    took(1, 9),
  ],
  "floor/3": ({ link, actions }) => [link.delayMs, actions[0].delayMs],
  "blocking/1": ({ took, link }) => [took(0, 10) - link.delayMs],
  "blocking/2": ({ took }) => [took(0, 9), took(0, 10)],
  "blocking/3": () => [],
  "repair/1": ({ took, link }) => [took(1, 155), took(0, 155), link.delayMs],
  "repair/2": ({ latency }) => [latency(0).p50, latency(1).p50, latency(0).p99, latency(1).p99],
  "repair/3": ({ latency, link }) => [link.fadeMs, latency(1).p99, latency(0).p99, latency(1).p50],
  "suspicion/1": ({ change }) => [
    change("crash").atMs,
    change("crash").firstSuspicionMs,
    change("crash").agreedMs,
  ],
  "suspicion/2": ({ actions }) => [actions[0].atMs],
  "suspicion/3": ({ change }) => [
    change("partition").atMs,
    change("heal").atMs,
    change("heal").agreedMs,
  ],
  "partition/1": ({ change }) => [change("partition").atMs, change("partition").agreedMs],
  "partition/2": ({ change }) => [change("heal").atMs, change("heal").agreedMs],
};

async function expectOneStoryOfWaiting({ eventsOf }: Facts, prose: string, page) {
  const waited = eventsOf(0, "held").map(({ message }) => message);
  const [, named] = /essages ([\d, and]+) (?:arrived|waited)/.exec(prose);
  expect(named.match(/\d+/g).map(Number)).toEqual(waited);
  await expect(page.locator("rect.waits")).toHaveCount(waited.length);
  const batch = waited[0] === 10 ? `9–${waited.at(-1)}` : [9, ...waited].join();
  await expect(page.locator(".canvas").getByText(batch, { exact: true })).toBeVisible();
}

/** What else a step counts, or shares with its picture. */
const alsoTrue: Record<string, (facts: Facts, prose: string, page) => unknown> = {
  "loss/3": ({ sendings }, prose) => expect(prose).toContain(`in ${sendings(0, 2).length} packets`),
  "rtt/1": ({ samples }, prose) => expect(prose).toContain(`of the ${samples.length} samples`),
  "floor/1": async ({ resentAfter }, _, page) => {
    const label = await chart(page, "sequence-tcp").getByText("SRTT + floor").textContent();
    expectDuration(durations(label)[0], resentAfter(1, 7));
  },
  "floor/3": ({ report }, prose) =>
    expect(prose).toContain(`caused ${report.flows[1].retransmits} needless`),
  "blocking/1": expectOneStoryOfWaiting,
  "blocking/3": expectOneStoryOfWaiting,
  "suspicion/2": ({ report }, prose) => {
    const requests = report.events.filter(({ kind }) => kind === "pingReq");
    expect(prose).toContain(`took ${requests.length} indirect`);
  },
};

for (const route of Object.keys(stated)) {
  test(`lesson ${route} agrees with its run and its picture`, async ({ page }) => {
    await visitStep(page, route);
    await press(page, "Run it");
    const explore = page.getByRole("link", { name: "Explore this run" });
    const { scenario, view } = await setupOf(await explore.getAttribute("href"));
    const facts = factsOf(scenario);
    const prose = await page.locator(".prose").innerText();

    const [said, real] = [durations(prose), stated[route](facts)];
    expect(said.length, prose).toBe(real.length);
    said.forEach((value, index) => {
      // A mesh's times are in seconds, to two places.
      if (scenario.mesh) expect(Math.abs(value - real[index]), prose).toBeLessThanOrEqual(5.001);
      else expectDuration(value, real[index], prose);
    });
    await alsoTrue[route]?.(facts, prose, page);

    if (view.message === undefined) return;
    for (const [index, { name }] of facts.report.flows.entries()) {
      const caption = await chart(page, `sequence-${name}`).locator("figcaption .note").innerText();
      expect(caption).toContain(`Message ${view.message} took`);
      expectDuration(durations(caption)[0], facts.took(index, view.message), caption);
    }
  });
}

test("a suspicion stays in sight for seconds before it is refuted", async ({ page }) => {
  await page.emulateMedia({ reducedMotion: "no-preference" });
  await visitStep(page, "suspicion/3");
  await press(page, "Run it");
  await press(page, "Skip to the result");
  const suspects = page.locator(".node:is(.suspect, .some-suspect)");
  await expect(suspects).toHaveCount(0);
  await press(page, "Show the suspicion");
  await expect(suspects).not.toHaveCount(0);

  const suspectedAt = await playhead(page);
  await page.clock.install();
  await page.clock.pauseAt(Date.now() + 60_000);
  await press(page, "Play");
  await page.clock.runFor(4000);
  await expect(suspects).not.toHaveCount(0);
  await press(page, "Pause");
  expect(await playhead(page)).toBeGreaterThan(suspectedAt);
});
