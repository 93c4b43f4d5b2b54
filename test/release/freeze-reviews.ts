// Each review's folder has its input, a folder for each stop with what lay beside the input then, and `review.json`:
// the arguments, each row's right answer, and for each stop the labels that stood and what the command printed.
import { copyFileSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { scratch, write } from "../support/files.js";
import { MODEL } from "./freeze-files.js";
import { rowsIn } from "./frozen.js";
import { printedBy } from "./scenes/command.js";
import { atPage, labelRows } from "./scenes/page.js";
import { lots } from "./scenes/questions.js";
import { REVIEWS } from "./scenes/reviews.js";

function textOf(rows, format) {
  if (format === "jsonl") return rows.map((row) => `${JSON.stringify(row)}\n`).join("");
  const cellOf = (value) => (String(value).includes(",") ? `"${value}"` : value);
  return [Object.keys(rows[0]), ...rows.map(Object.values)].map((cells) => `${cells.map(cellOf)}\n`).join("");
}

/** Keeps the labels that stand as the page is worked. A skipped row has null. */
function noting(page, labels) {
  function act(action) {
    if (action.type === "label") labels[action.row] = action.answer;
    else delete labels[action.row];
    return page.act(action);
  }
  return { ...page, act };
}

/** Gives the row that is shown another row's answer, and takes that back. */
async function slip({ next, act }, answers) {
  const { index: row } = (await next()).row;
  const answer = answers.find((other) => JSON.stringify(other) !== JSON.stringify(answers[row]));
  await act({ type: "label", row, answer });
  await act({ type: "undo", row });
  return row;
}

/** Every review starts with a skip and a slip that is put right. Every stop in hand ends on a slip that is not yet. */
async function workUntil(stop, page, answers, isFirst) {
  const label = (count) => labelRows(page, answers, (_, shown) => shown.length === count);
  if (isFirst) {
    await label(1);
    await page.act({ type: "label", row: (await page.next()).row.index, answer: null });
    await slip(page, answers);
  }
  if (stop === "done") return void (await labelRows(page, answers));
  const isPhase = ["learn", "check", "finish"].includes(stop);
  if (isPhase) await labelRows(page, answers, ({ phase }) => phase === stop);
  await label(stop === "finish" ? 1 : 3);
  const undone = await slip(page, answers);
  if (isPhase && (await page.next()).phase !== stop) throw new Error(`The review did not stop at "${stop}".`);
  return undone;
}

/** `prepare(stop)` runs before each sitting, and gives each row's right answer. The files in `fixed` never change. */
export async function freezeReview(clone, folder, { cwd, args, fixed, stops, prepare }) {
  const [labels, kept] = [{}, {}];
  let answers;
  for (const stop of [...stops, "done"]) {
    answers = await prepare(stop);
    let undone;
    const { printed } = await atPage(clone, cwd, args, async (page) => {
      undone = await workUntil(stop, noting(page, labels), answers, stop === stops[0]);
    });
    kept[stop] = { labels: { ...labels }, undone, printed };
    mkdirSync(join(folder, stop), { recursive: true });
    for (const file of readdirSync(cwd).filter((name) => !name.match(/\.db(-wal|-shm)?$/)))
      copyFileSync(join(cwd, file), join(folder, fixed.includes(file) ? "" : stop, file));
  }
  writeFileSync(join(folder, "review.json"), `${JSON.stringify({ args, answers, stops: kept })}\n`);
}

async function freezeTable({ clone, createProgram }, folder, job) {
  const { row, right, count = 80, format, score, sample, flags, stops } = job;
  const run = (...args) => printedBy(createProgram, ...args);
  const [cwd, input] = [scratch(), `${sample ? "sample" : score ? "scored" : "rows"}.${format}`];
  const scored = `scored.${format}`;
  if (score) {
    const rows = write("rows.jsonl", textOf(lots(count).map(row), "jsonl"));
    await run("score", rows, ...score, ...MODEL, "-o", join(cwd, scored));
  } else write(input, textOf(lots(count).map(row), format), cwd);
  async function prepare(stop) {
    const size = sample?.[stops.indexOf(stop)];
    if (size) await run("sample", join(cwd, scored), "-n", String(size), "-o", join(cwd, input));
    return rowsIn(join(cwd, input)).map(({ id }) => right(Number(id)));
  }
  // A sample that grows is another file at each stop.
  const fixed = sample?.length > 1 ? [scored] : [scored, input];
  await freezeReview(clone, folder, { cwd, args: [input, ...flags, "-o", `final.${format}`], fixed, stops, prepare });
}

export async function freezeReviews(release, folder) {
  for (const [name, job] of Object.entries(REVIEWS)) await freezeTable(release, join(folder, name), job);
}
