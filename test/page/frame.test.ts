import { describe, expect, test } from "vitest";
import { TEAMS, tickets } from "../review/support.js";
import { findProgram } from "../support/programs.js";
import { flagged, inChromium } from "./browser.js";

describe.skipIf(!findProgram("chromium"))("what is around a row, in Chromium", () => {
  const { serve } = inChromium();
  const some = (count) => flagged(tickets(count).map((one) => ({ ...one, confidence: 0.5 })));

  test("an answer whose reply is lost is sent again, and counts once", async () => {
    const { page, row, press, review } = await serve(some(2), { known: { choices: TEAMS } });
    await row();
    expect(await page.locator(".guesses").innerText()).toContain(review.source.guesses[0]);
    await page.route("**/act", (route) => route.fetch().then(() => route.abort()), { times: 1 });
    await press("2");
    await page.getByText("may not be saved yet").waitFor();
    expect(await row(0)).toBe(1);
    expect([await page.getByRole("alert").innerText(), review.review.state.log.length]).toEqual(["", 1]);
  });

  test("by keyboard, a label is added, a row is set aside, and an answer is found and changed after the finish", async () => {
    const { page, row, press, type, final } = await serve(some(3), { known: { choices: TEAMS } });
    await row();
    await press("Alt+l", "Tab");
    await type("2fa\n");
    await page.getByRole("option", { name: "2fa" }).click();
    await row(0);
    await press("Alt+u");
    await type("1 or 2?\n");
    await row(1);
    await page.getByRole("option", { name: "billing" }).click();
    await row(2);
    await press("Alt+a");
    await type("ticket 2 billing");
    await page.waitForFunction(() => document.querySelectorAll("dialog li").length === 1);
    await press("Tab", "Enter");
    await page.locator(".row[aria-busy=false]").waitFor();
    await page.getByRole("option", { name: "returns" }).click();
    await row(2);
    expect(final()).toEqual(["2fa", some(3)[1].answer, "returns"]);
    expect(await page.locator(".recent").innerText()).toMatch(/unsure\s+1 or 2\?/);
  });
});
