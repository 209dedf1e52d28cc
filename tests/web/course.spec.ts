// The textbook and congestion scenes, routes and the homework, as a student uses them. What they
// say of their runs is tested in unit/.

import { chart, expect, press, rerun, scrubTo, test, traceHash, visit } from "./fixtures";

test("a packet is killed on both sides by a click, and spared by the keyboard", async ({
  page,
}) => {
  await visit(page, "textbook");
  const before = await traceHash(page).innerText();
  const [left, right] = ["left", "right"].map((side) => chart(page, `ladder-${side}`));
  await rerun(page, () => right.locator(".packet", { hasText: /^packet 7 / }).click());
  await expect(left).toContainText("in 13 packets, 5 of them resent");
  await expect(right).toContainText("in 10 packets, 2 of them resent");

  const menu = page.getByLabel("Packet", { exact: true });
  await menu.selectOption(
    await menu.locator("option", { hasText: "pkt 7, lost" }).first().getAttribute("value"),
  );
  await page.getByRole("button", { name: "Undo this drop" }).press("Enter");
  await expect(traceHash(page)).toHaveText(before);

  await scrubTo(page, 85);
  await expect(right.locator('[data-window="Receiver"] .held')).toHaveText(["3", "4"]);
  await expect(right).toContainText("timeout in 15 ms");
  await rerun(page, () => press(page, "Too few numbers"));
  await expect(right).toContainText("message 0 again, in place of message 4");
});

test("the congestion scene follows its controls, and says why at the playhead", async ({
  page,
}) => {
  await visit(page, "congestion");
  await rerun(page, () => press(page, "The sawtooth"));
  await chart(page, "window").locator(".clickable").last().dispatchEvent("click");
  await expect(page.locator(".why-entry")).toContainText(
    "the queue overflowed, so the window is halved",
  );
  await rerun(page, () =>
    page.getByLabel("Rate", { exact: true }).and(page.locator("input")).press("Home"),
  );
  await rerun(page, () => page.getByLabel("Flow 2").selectOption("Fixed taut"));
  await expect(page.locator(".standing tbody th")).toHaveText(["Reno", "Fixed taut"]);
  await expect(page.getByLabel("Fixed window")).toBeVisible();
  await rerun(page, () => press(page, "Halve the rate"));
});

test("messages go round a link that is cut, and come back when it is mended", async ({ page }) => {
  await visit(page, "gossip");
  await rerun(page, () => press(page, "Remove all actions"));
  await scrubTo(page, 4000);
  const [words, band] = [page.locator(".routes-verdict"), page.locator(".route")];
  await expect(words).toHaveText("n2 sends to n4 directly.");
  await rerun(page, () => press(page, "Cut both ways"));
  await scrubTo(page, 6000);
  await expect(words).toHaveText(/n2 sends to n4 by way of n[135]\./);
  await expect(band).toHaveAttribute("d", /^M[^L]+L[^L]+L[^L]+$/);
  await rerun(page, () => press(page, "Mend"));
  await scrubTo(page, 15_000);
  await expect(words).toHaveText("n2 sends to n4 directly.");
});

test("the homework's questions carry the student's seed", async ({ page }) => {
  await page.goto("./#/homework");
  const question = page.getByRole("link", { name: /Reno on a radio/ });
  const address = await question.getAttribute("href");
  await page.getByLabel("Seed").fill("4711");
  await page.getByLabel("Seed").press("Enter");
  await expect(question).not.toHaveAttribute("href", address);
  await question.click();
  await expect(page.locator(".curtain")).toContainText(/1% loss.*10 Mbit\/s.*seed 4711/);
});
