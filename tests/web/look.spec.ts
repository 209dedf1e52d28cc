import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { expect, expectAccessible, press, test, visit } from "./fixtures";
import { repository } from "./site";

for (const scene of ["chase", "retransmits", "trade", "gossip"]) {
  test(`${scene} is accessible in both themes, and fits a phone`, async ({ page }) => {
    await visit(page, scene);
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
