import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import {
  chart,
  expect,
  expectAccessible,
  openFile,
  playhead,
  press,
  rerun,
  test,
  visit,
} from "./fixtures";
import { lessonRoutes, visitStep } from "./lesson-steps";
import { repository } from "./site";
import { examples } from "./truth";

const smallPhone = { width: 320, height: 640 };

/** Nothing reaches out of its card, or into the page's margin. */
function expectNoOverflow(page, what?: string) {
  const protruding = () =>
    [...document.querySelectorAll("main *, .masthead *")]
      .filter((node) => !node.closest("svg") && node.checkVisibility())
      .filter((node) => {
        const frame = node.parentElement.closest(".card") ?? document.querySelector("main");
        return node.getBoundingClientRect().right > frame.getBoundingClientRect().right + 0.5;
      })
      .map((node) => node.outerHTML.slice(0, 80));
  return expect.poll(() => page.evaluate(protruding), what).toEqual([]);
}

const scenes = ["chase", "textbook", "retransmits", "congestion", "trade", "gossip", "recording"];

for (const scene of scenes) {
  test(`${scene} is accessible in both themes, and fits a phone`, async ({ page }) => {
    await visit(page, scene);
    if (scene !== "recording") await page.getByText("What the words mean").click();
    await page.getByText("Events as text").click();
    await expect(page.locator(".event-log tbody tr").first()).toBeVisible();
    await expectAccessible(page);

    await press(page, "Dark theme");
    await expect(page.locator("html")).toHaveCSS("color-scheme", "dark");
    await page.setViewportSize(smallPhone);
    await expectNoOverflow(page);
    await expectAccessible(page);
  });
}

test("every example and lesson fits a phone", async ({ page }) => {
  await page.setViewportSize(smallPhone);
  await visit(page, "retransmits");
  for (const { name, text } of examples) {
    await rerun(page, () => openFile(page, name, text));
    await page.getByText("Events as text").click();
    await expectNoOverflow(page, name);
  }
  for (const route of lessonRoutes) {
    await visitStep(page, route);
    await press(page, "Run it");
    await expectNoOverflow(page, route);
  }
});

test("the theme outlasts a reload", async ({ page }) => {
  await visit(page, "retransmits");
  await press(page, "Dark theme");
  await page.reload();
  await expect(page.locator("html")).toHaveCSS("color-scheme", "dark");
  await expect(page.getByRole("button", { name: "Light theme" })).toBeVisible();
});

test("the step keys work with the focus in a menu, and leave the menu alone", async ({ page }) => {
  await visit(page, "retransmits");
  for (const menu of await page.locator("select:visible").all()) {
    const [value, before] = [await menu.inputValue(), await playhead(page)];
    await menu.press(",");
    expect(await playhead(page)).toBeLessThan(before);
    await expect(menu).toHaveValue(value);
  }
  expect(await page.locator("select:visible").count()).toBeGreaterThan(1);
});

const mainDrawings = {
  chase: ["chase", "chase-lag"],
  retransmits: ["sequence-taut", "sequence-tcp"],
  textbook: ["ladder-left", "ladder-right"],
  congestion: ["window", "rate", "queue", "fairness"],
  trade: ["latency-tail", "p99-by-loss"],
  gossip: ["mesh", "beliefs"],
};

for (const [width, height] of [
  [1280, 720],
  [1024, 768],
]) {
  test(`presenting at ${width} × ${height} shows the main drawings, clear of the player`, async ({
    page,
  }) => {
    const expectInSight = async (parts, what) => {
      const player = page.locator(".player");
      await expect(player, what).toBeInViewport({ ratio: 0.99 });
      for (const part of parts) {
        await expect(part, what).toBeInViewport({ ratio: 0.99 });
        const [own, bar] = [await part.boundingBox(), await player.boundingBox()];
        if (own.x + own.width > bar.x) expect(own.y + own.height, what).toBeLessThanOrEqual(bar.y);
      }
      expect(
        await page.evaluate(() => document.documentElement.scrollWidth),
        what,
      ).toBeLessThanOrEqual(width);
    };
    await page.setViewportSize({ width, height });
    await page.goto("./#/lessons");
    await press(page, "Present");
    for (const [scene, names] of Object.entries(mainDrawings)) {
      await visit(page, scene);
      await expectInSight(
        names.map((name) => chart(page, name).locator(".canvas")),
        scene,
      );
    }
    for (const route of lessonRoutes) {
      await visitStep(page, route);
      await press(page, "Run it");
      const drawings = (await page.locator(".canvas:visible").all()).slice(0, 2);
      await expectInSight([page.locator(".prose"), ...drawings], route);
    }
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
