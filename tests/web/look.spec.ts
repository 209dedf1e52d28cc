import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { chart, expect, expectAccessible, press, test, visit } from "./fixtures";
import { repository } from "./site";

for (const scene of ["chase", "retransmits", "trade", "gossip"]) {
  test(`${scene} is accessible in both themes, and fits a phone`, async ({ page }) => {
    await visit(page, scene);
    await page.getByText("What the words mean").click();
    await page.getByText("Events as text").click();
    await expect(page.locator(".event-log tbody tr").first()).toBeVisible();
    await expectAccessible(page);

    await press(page, "Dark theme");
    await expect(page.locator("html")).toHaveCSS("color-scheme", "dark");
    await page.setViewportSize({ width: 375, height: 700 });
    await expect.poll(() => page.evaluate(() => document.documentElement.scrollWidth)).toBe(375);
    await expectAccessible(page);
  });
}

test("on a phone, tapping a packet brings its details into sight", async ({ page }) => {
  await page.setViewportSize({ width: 375, height: 700 });
  await visit(page, "retransmits");
  await page
    .locator(".packet", { hasText: /with message 11$/ })
    .last()
    .click();
  await expect(page.locator(".why")).toBeInViewport();
});

test("the player takes the keyboard's focus without scrolling the scene away", async ({ page }) => {
  await page.setViewportSize({ width: 1280, height: 700 });
  await visit(page, "gossip");
  for (const control of await page.locator(".player :is(button, input, select)").all()) {
    await control.focus();
  }
  await expect(page.getByLabel("Speed")).toBeFocused();
  expect(await page.evaluate(() => scrollY)).toBe(0);
});

test("presenting enlarges the page, and keeps both sequence diagrams in sight", async ({
  page,
}) => {
  await page.setViewportSize({ width: 1920, height: 1080 });
  await visit(page, "retransmits");
  const height = async () =>
    (await chart(page, "sequence-tcp").locator(".canvas").boundingBox()).height;
  const before = await height();
  await press(page, "Present");
  await expect.poll(height).toBeGreaterThan(1.2 * before);
  await expect(chart(page, "sequence-tcp")).toBeInViewport({ ratio: 1 });

  // The cursor must still be drawn where the pointer is.
  await page.getByRole("link", { name: "Chase" }).click();
  await expect(page.locator(".cursor")).toBeVisible();
  await page.mouse.click(900, 500);
  await expect
    .poll(async () => Math.abs((await page.locator(".cursor").boundingBox()).x - 900))
    .toBeLessThan(5);
  await press(page, "Stop presenting");
  await expect(page.locator(".lead")).toBeVisible();
});

test("the first load is at most 400 KiB gzipped, wasm included", async ({
  page,
  context,
  site,
}) => {
  const files = new Set<string>();
  context.on("request", (request) => files.add(request.url().slice(site.length) || "index.html"));
  await visit(page, "chase");
  await page.evaluate(() => document.fonts.ready);
  expect([...files].join()).toMatch(/worker.*\.js/);

  const sizes = [...files].map(
    (file) => gzipSync(readFileSync(`${repository}/web/dist/${file}`)).length,
  );
  const kibibytes = sizes.reduce((sum, size) => sum + size) / 1024;
  console.log(`first load: ${kibibytes.toFixed(0)} KiB gzipped, in ${files.size} files`);
  expect(kibibytes).toBeLessThanOrEqual(400);
});
