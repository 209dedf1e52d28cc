import { readFile } from "node:fs/promises";
import { test as base, expect, type Locator, type Page } from "@playwright/test";
import axe from "axe-core";
import { serveSite } from "./site";

export { expect };

/** Every test also fails on a console error, a failed request, or a request outside the site. */
export const test = base.extend<object, { site: string }>({
  site: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from the pattern
    async ({}, use) => {
      const { url, close } = await serveSite();
      await use(url);
      await close();
    },
    { scope: "worker" },
  ],
  baseURL: ({ site }, use) => use(site),
  page: async ({ page, context, site }, use) => {
    const faults: string[] = [];
    context.on("console", (line) => line.type() === "error" && faults.push(line.text()));
    context.on("weberror", (thrown) => faults.push(String(thrown.error())));
    context.on("request", (request) => {
      if (!request.url().startsWith(site)) faults.push(`outside the site: ${request.url()}`);
    });
    context.on("response", (reply) => reply.status() >= 400 && faults.push(reply.url()));
    await use(page);
    expect(faults).toEqual([]);
  },
});

export async function visit(page: Page, route: string) {
  await page.goto(`./#/${route}`);
  await expect(page.locator(".chart svg g").first()).toBeAttached();
}

export function press(scope: Page | Locator, name: string | RegExp) {
  return scope.getByRole("button", { name, exact: true }).click();
}

export function chart(page: Page, name: string) {
  return page.locator(`[data-chart="${name}"]`);
}

export function traceHash(page: Page) {
  return page.locator("[data-trace-hash]");
}

/** Does something that must lead to a different run, and waits for that run. */
export async function rerun(page: Page, change: () => Promise<unknown>) {
  const before = await traceHash(page).innerText();
  await change();
  await expect(traceHash(page)).not.toHaveText(before);
}

export function scrubTo(page: Page, ms: number) {
  return page.getByRole("slider", { name: "Time", exact: true }).fill(String(ms));
}

export async function playhead(page: Page) {
  return Number(await page.getByRole("slider", { name: "Time", exact: true }).inputValue());
}

/** Presses a button, and gives the file that it downloads. */
export async function downloaded(page: Page, scope: Page | Locator, name: string) {
  const [download] = await Promise.all([page.waitForEvent("download"), press(scope, name)]);
  const path = await download.path();
  return { path, text: await readFile(path, "utf8") };
}

export function openFile(page: Page, name: string, text: string) {
  const file = { name, mimeType: "application/json", buffer: Buffer.from(text) };
  return page.locator("input[type=file]").setInputFiles(file);
}

export async function expectAccessible(page: Page) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate<axe.AxeResults>(
    "axe.run({ resultTypes: ['violations'] })",
  );
  const grave = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  expect(grave.map(({ id, nodes }) => `${id}: ${nodes[0]?.html}`)).toEqual([]);
}
