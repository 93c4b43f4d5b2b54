import { describe, expect, test } from "vitest";
import { TEAMS, tickets } from "../review/support.js";
import { findProgram } from "../support/programs.js";
import { flagged, inChromium } from "./browser.js";

describe.skipIf(!findProgram("chromium"))("what is around a row, in Chromium", () => {
  const { serve } = inChromium();
  const some = (count) => flagged(tickets(count).map((one) => ({ ...one, confidence: 0.5 })));

  test("an answer whose reply is lost is sent again, and counts once, and the command's error is shown", async () => {
    const { page, row, press, review } = await serve(some(2), { known: { choices: TEAMS } });
    await row();
    expect(await page.locator(".guesses").innerText()).toContain(review.source.guesses[0]);
    await page.route("**/act", (route) => route.fetch().then(() => route.abort()), { times: 1 });
    await press("2");
    await page.getByText("may not be saved yet").waitFor();
    expect(await row(0)).toBe(1);
    expect([await page.getByRole("alert").innerText(), review.review.state.log.length]).toEqual(["", 1]);
    review.session.view = () => expect.fail("A row is damaged.");
    await page.reload();
    await page.getByText("A row is damaged.").waitFor();
  });

  test("the finish draws the corrected estimates, in each group too, and the differences between groups", async () => {
    const rows = tickets(400, { labels: ["pass", "fail"] }).map((one, index) => ({
      ...one,
      side: "ab"[index % 2],
      answer: index % 3 ? one.answer : "pass",
    }));
    const { page, review } = await serve(rows, { goal: { margin: 0.15, certainty: 0.9 }, groupBy: "side" });
    await review.label((index) => rows[index].gold);
    await page.reload();
    await page.locator(".done").waitFor();
    const { shares, groups, differences } = review.session.outcome;
    const [{ label, estimate, share }] = shares;
    const drawn = await page
      .locator("tbody tr")
      .evaluateAll((all) =>
        all.map((one) => [one.querySelector("th").textContent, parseFloat(one.querySelector(".bar + td").textContent)]),
      );
    const near = (figure) => expect.closeTo(100 * figure, 0.9);
    const inGroups = groups.map((one) => [one.group, near(one.shares.find((own) => own.label === label).estimate)]);
    expect(share).not.toBeCloseTo(estimate);
    expect(drawn).toEqual([
      ...shares.map((one) => [one.label, near(one.estimate)]),
      ...(drawn[2][0] === inGroups[0][0] ? inGroups : inGroups.toReversed()),
      [expect.stringMatching(/^[ab] less [ab]$/), near(differences.find((one) => one.label === label).estimate)],
    ]);
    expect(await page.locator("#done").innerText()).toBe("The goal is met");
  });

  test("by keyboard, a label is added, a row is set aside, and an answer is found and changed after the finish", async () => {
    const { page, row, press, type, final } = await serve(some(3), { known: { choices: TEAMS } });
    await row();
    await press("Alt+l", "Tab");
    await type("2fa\n");
    await page.getByRole("option", { name: "2fa" }).click();
    await row(0);
    expect(await page.locator(".controls .last").innerText()).toBe("Last answer: 2fa");
    await press("Alt+u");
    await type("1 or 2?\n");
    await row(1);
    await page.getByRole("option", { name: "billing" }).click();
    await row(2);
    await press("Alt+a");
    await type("ticket 2 billing");
    await page.waitForFunction(() => document.querySelectorAll("dialog li").length === 1);
    await press("ArrowDown", "Enter");
    await page.locator(".row[aria-busy=false]").waitFor();
    await page.getByRole("option", { name: "returns" }).click();
    await row(2);
    expect(final()).toEqual(["2fa", some(3)[1].answer, "returns"]);
    expect(await page.locator(".recent").innerText()).toMatch(/unsure\s+1 or 2\?/);
  });
});
