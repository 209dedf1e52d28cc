// Writes docs/images/visualizer.png from the built site. Run it with `npm run picture`.

import { chromium } from "@playwright/test";
import { launchOptions, repository, serveSite } from "./site";

const path = `${repository}/docs/images/visualizer.png`;
const site = await serveSite();
const browser = await chromium.launch(launchOptions);
try {
  // With reduced motion the chase opens paused, at the end of its p99 stall.
  const page = await browser.newPage({
    viewport: { width: 1280, height: 840 },
    deviceScaleFactor: 1.5,
    reducedMotion: "reduce",
  });
  await page.goto(site.url);
  await page.locator(".follower").first().waitFor();
  await page.evaluate("document.fonts.ready");
  await page.screenshot({ path });
  console.log(`wrote ${path}`);
} finally {
  await browser.close();
  await site.close();
}
