import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { jsonLines, TEAMS, tickets } from "../review/support.js";
import { parseLines, read } from "../support/files.js";
import { findProgram, startCli, until } from "../support/programs.js";
import { flagged, inChromium } from "./browser.js";

describe.skipIf(!findProgram("chromium"))("the review page, in Chromium, by keyboard alone", () => {
  const { visit, serve } = inChromium();

  test("the command takes labels from the first row to the final file, through a kill and a reload", async () => {
    const rows = tickets(100);
    const input = jsonLines(rows);
    const output = join(input, "..", "final.jsonl");
    async function start() {
      const command = startCli(["review", input, "--max-error", "10%", "-o", output]);
      onTestFinished(() => void command.child.kill("SIGKILL"));
      return { command, ...(await visit(await until(() => /http:\S+/.exec(command.output.stderr)?.[0]))) };
    }
    let { command, page, row, press } = await start();
    const labelled = [];
    for (let index = await row(); index !== undefined; index = await row(index)) {
      if (labelled.length === 5) await page.reload();
      if (labelled.length === 12) {
        command.child.kill("SIGKILL");
        await command.done;
        ({ command, page, row, press } = await start());
      }
      if ([5, 12].includes(labelled.length)) expect(await row()).toBe(index);
      labelled.push(index);
      await press(String(TEAMS.indexOf(rows[index].gold) + 1));
    }
    const corrected = labelled.filter((index) => rows[index].answer !== rows[index].gold).length;
    const sentence = `With 90% certainty, at most 10% of the 100 rows are wrong. ${labelled.length} rows were read and ${corrected} were corrected.`;
    expect(await page.locator("#summary").innerText()).toBe(sentence);
    await press("Alt+q");
    expect(await command.done).toMatchObject({ status: 0, stdout: expect.stringContaining(sentence) });
    expect(labelled.length).toBeLessThan(70);
    expect(parseLines(read(output))).toEqual(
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
