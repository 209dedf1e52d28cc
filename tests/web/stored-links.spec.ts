// stored-links.txt holds links as releases wrote them. People keep such links, so lines are only
// ever added to it. What a link sets up is pinned here; its traceHash follows the protocol.

import { readFileSync } from "node:fs";
import { expect, playhead, test } from "./fixtures";
import { setupOf, shownScenario } from "./truth";

const links = readFileSync(new URL("stored-links.txt", import.meta.url), "utf8")
  .trim()
  .split("\n");

function expectSlider(page, label, text) {
  return expect(page.getByLabel(label, { exact: true })).toHaveAttribute("aria-valuetext", text);
}

const expectations = [
  async function chase(page) {
    await expect(page.getByLabel("Seed", { exact: true })).toHaveValue("7");
    await expectSlider(page, "Loss", "15%");
    await expect(page.locator(".scoreboard tbody th")).toHaveText([
      "taut with repair",
      "Tuned TCP model",
    ]);
    expect(await playhead(page)).toBe(12_345.5);
  },
  async function retransmits(page) {
    await expect(page.locator(".pager")).toContainText("100 ms to 400 ms of 2,400 ms. Message 7");
    await expectSlider(page, "Delay", "25 ms");
    await expect(page.getByText("Show the run")).toBeVisible();
    await expect(page.getByRole("heading", { name: "taut: 1 resent" })).toBeVisible();
    expect(await playhead(page)).toBe(350);
  },
  async function trade(page) {
    await expect(page.getByLabel("In fades")).toBeChecked();
    await expect(page.getByLabel("Request-reply")).toBeChecked();
    await expectSlider(page, "Loss", "10%");
    expect(await playhead(page)).toBe(9000);
  },
  async function gossip(page) {
    await expect(page.locator(".node")).toHaveCount(9);
    await expect(page.locator(".node.stopped title")).toHaveText("n2");
    await expect(page.locator(".node.paused title")).toHaveText("n3");
    await expect(page.locator(".node.apart title")).toHaveText("n8");
    await expect(page.locator(".timings")).toContainText(/restart n2.*heal/);
    expect(await playhead(page)).toBe(4500);
  },
  async function oneCopyOfFourFlows(page) {
    await expect(page.getByRole("heading", { name: "Request and reply at 5% loss" })).toBeVisible();
    await expect(page.locator(".pager")).toContainText(/4,990 ms to 5,190 ms.*copy 2/);
    await expect(page.locator('[data-chart^="sequence"]')).toHaveCount(4);
    expect(await playhead(page)).toBeCloseTo(5100, 2);
  },
  async function aDroppedHello(page) {
    await expect(page.locator(".effects")).toContainText(/Message 0: \d+ ms becomes 1,\d+ ms/);
    expect(await playhead(page)).toBe(2000);
  },
];

expectations.forEach((expectation, line) => {
  test(`stored link ${line + 1} opens ${expectation.name} as it was left`, async ({ page }) => {
    await page.goto(`./${links[line]}`);
    await expectation(page);
    await expect(page.getByRole("alert")).toBeEmpty();
    expect(await shownScenario(page)).toMatchObject((await setupOf(links[line])).scenario);
  });
});
