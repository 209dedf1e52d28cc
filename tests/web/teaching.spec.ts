// Follows docs/teaching.md as a teacher would.

import { readFileSync } from "node:fs";
import { expect, press, rerun, test, traceHash, visit } from "./fixtures";
import { repository } from "./site";

const guide = readFileSync(`${repository}/docs/teaching.md`, "utf8");

test("the lecture can be given from its table", async ({ page }) => {
  const steps = [...guide.matchAll(/^\| [\d–]+ \| `#\/(lessons\/.*?)` \|/gm)];
  expect(steps.length).toBeGreaterThan(5);
  for (const [, route] of steps) {
    await page.goto(`./#/${route}`);
    await expect(page.locator(".outcome")).toBeEmpty();
    await page.getByRole("radio").first().check();
    await press(page, "Run it");
    await expect(page.locator(".outcome")).toContainText(/\d/);
  }
  await visit(page, "textbook");
  await rerun(page, () => page.getByLabel("Right", { exact: true }).selectOption("taut"));
  await visit(page, "congestion");
  await rerun(page, () => press(page, "Random loss"));
  await rerun(page, () => press(page, "A deep queue"));
});

test("each question of the homework shows its results when asked", async ({ page }) => {
  const titles = [...guide.matchAll(/^\| \d\. (.*?) \|/gm)].map(([, title]) => title);
  expect(titles).toHaveLength(6);
  for (const title of titles) {
    await page.goto("./#/homework");
    await page.getByRole("link", { name: title }).click();
    await press(page, "Show the results");
    await expect(page.locator(".chart svg").first()).toBeVisible();
    await expect(traceHash(page)).toHaveText(/[0-9a-f]{8}/);
  }
});
