// What a teacher does with the page: seeds, questions, slides, and a copy on disk.

import { pathToFileURL } from "node:url";
import { test as offline } from "@playwright/test";
import { encodeLink } from "../../web/src/state/permalink";
import { chart, expect, expectAccessible, press, rerun, test, traceHash, visit } from "./fixtures";
import { repository } from "./site";
import { example, shownScenario, taut } from "./truth";

test("the seed box runs the seed that is typed, and refuses what is none", async ({ page }) => {
  await visit(page, "chase");
  const seed = page.getByLabel("Seed", { exact: true });
  await seed.fill(" 20260417 ");
  await rerun(page, () => seed.press("Enter"));
  expect((await shownScenario(page)).seed).toBe(20_260_417);
  await seed.fill("1.5");
  await seed.press("Enter");
  await expect(page.getByRole("alert")).toContainText("“1.5” is not");
  await expect(seed).toHaveValue("20260417");
});

test("SWIM's settings change the run, and a preset sets them all", async ({ page }) => {
  await visit(page, "gossip");
  await page.getByText("SWIM's settings").click();
  await rerun(page, () => page.getByLabel("Helpers").press("Home"));
  expect((await shownScenario(page)).mesh.swim.indirectProbes).toBe(0);
  await rerun(page, () => press(page, "Patient"));
  await expect(page.getByLabel("Helpers")).toHaveAttribute("aria-valuetext", "3");
  await expect(page.getByLabel("Suspicion timeout")).toHaveAttribute("aria-valuetext", "10,000 ms");
});

test("a homework link asks its question, and shows no result until asked", async ({ page }) => {
  const question = "When does <b>message 4</b> arrive & why?";
  await visit(page, "retransmits");
  const hash = await traceHash(page).innerText();
  await press(page, "Share with a class");
  await page.getByLabel("Your question").fill(question);
  await expectAccessible(page);
  await page.goto(`${await page.getByLabel("Homework link").inputValue()}.`);

  await expect(page.getByRole("heading", { name: question })).toBeVisible();
  await expect(page.locator(".curtain")).toContainText("drop the next packet with message 4");
  await expect(page.locator(".chart, .player, .lead").filter({ visible: true })).toHaveCount(0);
  expect(await page.locator("main").textContent()).not.toMatch(/slowest|resent/);
  await page.getByLabel("Your prediction").fill("After 70 ms");
  await press(page, "Show the results");
  await expect(traceHash(page)).toHaveText(hash);
  await expect(page.getByText("You predicted: After 70 ms")).toBeVisible();
});

test("#/open picks the scene, as the links of taut sim need", async ({ page }) => {
  const scenario = example("partition-heal.json");
  await page.goto(`./${await encodeLink("open", { scenario, view: {} })}`);
  await expect(traceHash(page)).toHaveText(taut.run(scenario).traceHash);
  await expect(page.getByRole("link", { name: "Gossip" })).toHaveAttribute("aria-current", "page");
});

const embedded = {
  chase: ["chase", "chase-lag"],
  retransmits: ["sequence-taut", "sequence-tcp"],
  textbook: ["ladder-left", "ladder-right"],
  congestion: ["window", "rate", "queue", "fairness"],
  trade: ["latency-tail", "p99-by-loss"],
  gossip: ["mesh", "beliefs"],
  "lessons/floor": ["sequence-taut", "sequence-tcp"],
};

test("embedded, every scene fits 800 × 450", async ({ page }) => {
  await page.setViewportSize({ width: 800, height: 450 });
  for (const [route, names] of Object.entries(embedded)) {
    await visit(page, `${route}?embed=1`);
    for (const part of [page.locator(".player"), ...names.map((name) => chart(page, name))]) {
      await expect(part, route).toBeInViewport({ ratio: 0.99 });
    }
  }
  await visit(page, "retransmits?embed=1");
  await press(page, "Controls");
  await rerun(page, () => page.getByLabel("Loss", { exact: true }).press("End"));
  await expect(page).toHaveURL(/embed=1$/);
  await expectAccessible(page);
});

offline("taut.html runs from disk, and requests nothing", async ({ page, context }) => {
  const file = pathToFileURL(`${repository}/web/dist/taut.html`).href;
  const faults: string[] = [];
  context.on("request", (request) => {
    if (!/^(blob|data):/.test(request.url()) && request.url() !== file) faults.push(request.url());
  });
  context.on("weberror", (thrown) => faults.push(String(thrown.error())));
  await context.setOffline(true);
  const scenario = example("one-drop.json");
  await page.goto(file + (await encodeLink("open", { scenario, view: {} })));
  await expect(traceHash(page)).toHaveText(taut.run(scenario).traceHash);
  for (const tab of await page.locator(".masthead nav a").all()) {
    await tab.click();
    await expect(tab).toHaveAttribute("aria-current", "page");
    await expect(page.locator(".chart svg g, .contents").first()).toBeAttached();
    await expect(page.getByRole("alert").first()).toBeEmpty();
  }
  expect(faults).toEqual([]);
});
