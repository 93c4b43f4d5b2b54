import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { jsonLines, TEAMS, tickets } from "../review/support.js";
import { parseLines, read } from "../support/files.js";
import { findProgram, startCli, until } from "../support/programs.js";
import { flagged, inChromium } from "./browser.js";

describe.skipIf(!findProgram("chromium"))("the review page, in Chromium, by keyboard alone", () => {
  const { visit, serve } = inChromium();

  test("the command takes labels from the first row to the final file, through a kill and a reload", async () => {
    const rows = tickets(60);
    const input = jsonLines(rows);
    const output = join(input, "..", "final.jsonl");
    function start() {
      const command = startCli(["review", input, "--max-error", "10%", "--no-similar", "-o", output]);
      onTestFinished(() => void command.child.kill("SIGKILL"));
      return command;
    }
    let command = start();
    const { page, row, press } = await visit(await until(() => /http:\S+/.exec(command.output.stderr)?.[0]));
    const shown = [];
    for (let index = await row(); index !== undefined; index = await row(index)) {
      if (shown.length === 5) {
        await page.reload();
        expect(await row()).toBe(index);
      }
      if (shown.length === 12) {
        command.child.kill("SIGKILL");
        await command.done;
      }
      await press(String(TEAMS.indexOf(rows[index].gold) + 1));
      if (shown.push(index) === 13) {
        await page.getByText("Your last answer may not be saved yet").waitFor();
        command = start();
      }
    }
    const labelled = [...new Set(shown)];
    const corrected = labelled.filter((index) => rows[index].answer !== rows[index].gold).length;
    const sentence = `With 90% certainty, at most 10% of the 60 rows are wrong. ${labelled.length} rows were read and ${corrected} were corrected.`;
    const repeats = shown.length - labelled.length;
    expect(await page.locator("#summary").innerText()).toContain(sentence);
    expect(await page.locator("#summary").innerText()).toContain(`${repeats} of ${repeats} repeats agreed.`);
    await press("Alt+q");
    expect(await command.done).toMatchObject({ status: 0, stdout: expect.stringContaining(sentence) });
    expect(labelled.length).toBeLessThan(50);
    expect(parseLines(read(output))).toMatchObject(
      rows.map((one, index) => ({
        ...one,
        howsure_final_answer: labelled.includes(index) ? one.gold : one.answer,
        howsure_answered_by: labelled.includes(index) ? "person" : "model",
      })),
    );
  });

  test("a second tab that is behind is told so, and replaces no label", async () => {
    const first = await serve(flagged(tickets(2).map((one) => ({ ...one, confidence: 0.5 }))), {
      known: { choices: TEAMS },
    });
    const second = await visit(first.address);
    await Promise.all([first.row(), second.row()]);
    await first.press("1");
    await first.row(0);
    await second.press("2");
    await second.row(0);
    expect(await second.page.getByRole("alert").innerText()).toMatch(/another tab/);
    await second.press("3");
    await second.row(1);
    expect(first.final()).toEqual(["billing", "shipping"]);
  });
});
