import type { Page } from "@playwright/test";
import { lessons } from "../../web/src/lessons/catalogue";
import { expect } from "./fixtures";

/** Steps that stand for all the others, as in “floor/2”: the first or the last of each lesson. */
export const lessonRoutes = lessons.map(
  ({ id, steps }, index) => `${id}/${index % 2 === 0 ? 1 : steps.length}`,
);

export async function visitStep(page: Page, route: string) {
  await page.goto(`./#/lessons/${route}`);
  await expect(page.getByRole("button", { name: "Run it" })).toBeVisible();
}
