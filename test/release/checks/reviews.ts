import { copyFileSync, cpSync, existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { ROOT, scratch } from "../../support/files.js";
import { frozen, pathIn, rowsIn } from "../frozen.js";
import { atPage, labelRows } from "../scenes/page.js";

/** The user's folder, as the release left it at this stop. */
function folderAt(name, stop, input) {
  const [from, copy] = [pathIn("abc4c72", "reviews", name), scratch()];
  for (const entry of readdirSync(from, { withFileTypes: true }))
    if (entry.isFile() && entry.name !== "review.json") copyFileSync(join(from, entry.name), join(copy, entry.name));
  cpSync(join(from, stop), copy, { recursive: true });
  if (!existsSync(join(copy, input))) copyFileSync(pathIn("abc4c72", "traffic", input), join(copy, input));
  return copy;
}

/** What a person said of an output's row, or null. A sample has a column for that, and any other file says who answered. */
function labelOf(row) {
  return row.correct || row.expected || (row.howsure_answered_by === "person" ? row.howsure_final_answer : null);
}
const answerOf = (row) => row.howsure_final_answer;

describe.each(readdirSync(pathIn("abc4c72", "reviews")))("the review %s of abc4c72", (name) => {
  const { args, answers, stops } = frozen("abc4c72", "reviews", name, "review.json");
  const { done, ...inHand } = stops;
  const [input, output, hasBound] = [args[0], args.at(-1), args.includes("--max-error")];
  const finished = rowsIn(pathIn("abc4c72", "reviews", name, "done", output));

  /** The same command again, with a person who labels whatever is shown. */
  async function goOn(stop) {
    const folder = folderAt(name, stop, input);
    let shown;
    const ended = await atPage(ROOT, folder, args, async (page) => {
      shown = await labelRows(page, answers);
    });
    return { ...ended, shown, rows: rowsIn(join(folder, output)) };
  }

  test.each(Object.keys(inHand))("goes on from its stop at %s with every label, and finishes", async (stop) => {
    const { labels, undone } = stops[stop];
    const had = Object.keys(labels).map(Number);
    const { status, printed, shown, rows } = await goOn(stop);
    expect(shown.filter((row) => had.includes(row))).toEqual([]);
    expect(shown).toContain(undone);
    expect({ status, ...printed }).toMatchObject({ status: 0, finished: true, certified: hasBound, skipped: 1 });
    // The person's answers are the same as those that finished it then, and a skip is no label.
    expect(had.map((row) => labelOf(rows[row]))).toEqual(had.map((row) => labelOf(finished[row])));
    expect(had.filter((row) => labelOf(rows[row]) === null)).toEqual(had.filter((row) => labels[row] === null));
  });

  test("is still finished, with the same answers", async () => {
    const { status, printed, shown, rows } = await goOn("done");
    const { certified, total, read, corrected, skipped } = done.printed;
    expect([status, shown, certified]).toEqual([0, [], hasBound]);
    expect(printed).toMatchObject({ finished: true, certified, total, read, corrected, skipped });
    expect(rows.map(labelOf)).toEqual(finished.map(labelOf));
    if ("howsure_final_answer" in finished[0]) expect(rows.map(answerOf)).toEqual(finished.map(answerOf));
  });
});
