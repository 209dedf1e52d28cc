import { chart, expect, expectAccessible, press, test, traceHash, visit } from "./fixtures";

test("every step of every lesson can be predicted, run and explained", async ({ page }) => {
  await page.goto("./#/lessons");
  await expect(page.locator(".contents a")).toHaveCount(15);
  await expectAccessible(page);
  const addresses = await page
    .locator(".contents a")
    .evaluateAll((links) => links.map((link) => link.hash));
  await page.locator(".contents a").first().click();

  for (const address of addresses) {
    await expect(page).toHaveURL(new RegExp(`${address}$`));
    for (let number = 1, isLast = false; !isLast; number++) {
      await expect(page.getByText(`step ${number} of`)).toBeVisible();
      const outcome = page.locator(".outcome");
      await expect(outcome).toBeEmpty();
      await page.getByRole("radio").first().check();
      await press(page, "Run it");
      await expect(outcome).toContainText(/(As you predicted|The run says otherwise).*\d/);
      await expect(outcome).not.toContainText(/undefined|NaN|never\sms/);
      const onward = page.getByRole("link", { name: /Next step|Next lesson|All lessons/ });
      isLast = (await onward.innerText()) !== "Next step";
      await onward.click();
    }
  }
  await expect(page.locator(".contents").first()).toBeVisible();
});

test.describe("with motion", () => {
  test.use({ reducedMotion: "no-preference" });

  test("a step has its own link, plays before it explains, and opens in its scene", async ({
    page,
  }) => {
    await visit(page, "lessons/blocking/2");
    await expectAccessible(page);
    await page.getByLabel("Only message 9").press("Space");
    await page.getByLabel("Speed").selectOption("0.01");
    await page.getByRole("button", { name: "Run it" }).press("Enter");
    await expect(page.getByRole("button", { name: "Pause" })).toBeVisible();
    await expect(page.locator(".outcome")).toBeEmpty();
    await page.keyboard.press("Enter");
    await expect(page.locator(".outcome")).toContainText("As you predicted");
    await expect(page.getByRole("link", { name: "Next step" })).toBeFocused();
    await expectAccessible(page);

    const summary = await chart(page, "sequence-taut").locator("figcaption .note").innerText();
    await page.getByRole("link", { name: "Explore this run" }).click();
    await expect(traceHash(page)).toBeVisible();
    await expect(chart(page, "sequence-taut")).toContainText(summary);
    await expect(page.getByLabel("1 unordered")).toBeChecked();
  });
});

test("a scene's words lead to their lessons", async ({ page }) => {
  await visit(page, "retransmits");
  await page.getByText("What the words mean").click();
  await page.getByRole("link", { name: "Lesson: Floor" }).click();
  await expect(page.getByRole("heading", { name: "The floor" })).toBeVisible();
});

test("a link to a lesson that does not exist says so", async ({ page }) => {
  await page.goto("./#/lessons/window/9");
  await expect(page.getByRole("alert")).toContainText("has no step “9”");
  await expect(page.locator(".contents").first()).toBeVisible();
});
