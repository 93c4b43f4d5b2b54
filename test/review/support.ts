import { join } from "node:path";
import { onTestFinished } from "vitest";
import { Session } from "../../src/page/session.js";
import { openReview as open } from "../../src/review/open.js";
import { range } from "../../src/util/lists.js";
import { seededRandom } from "../../src/util/random.js";
import { scratch, write } from "../support/files.js";

export const TEAMS = ["billing", "returns", "shipping"];

/** Rows whose doubtful ones are mostly the wrong ones. */
export function tickets(count, { labels = TEAMS, error = 0.2 } = {}) {
  const random = seededRandom("tickets", count);
  return range(count).map((index) => {
    const place = Math.floor(random() * labels.length);
    const isWrong = random() < error;
    const answer = labels[(place + +isWrong) % labels.length];
    const confidence = Number(((isWrong ? 0.2 : 0.5) + random() / 2).toFixed(3));
    return { question: `Ticket ${index}`, answer, confidence, gold: labels[place] };
  });
}

export const jsonLines = (rows, folder = scratch()) =>
  write("in.jsonl", rows.map((row) => `${JSON.stringify(row)}\n`).join(""), folder);

/** A review of a file in this process, as the command would open it. It has no repeats unless asked to. `close` is like killing the command. */
export async function openReview(input, { maxError, output = "out.jsonl", folder, ...options } = {}) {
  const path = folder ? join(folder, output) : join(input, "..", output);
  const goal = maxError === undefined ? undefined : { maxError, certainty: 0.9 };
  const opened = await open(input, { goal, repeats: false, ...options, output: path });
  const session = new Session(opened, options.reviewers);
  let isOpen = true;
  function close() {
    if (isOpen) opened.close();
    isOpen = false;
  }
  onTestFinished(close);
  const view = () => session.ready().then(() => session.view());
  /** Labels rows until the end, or until a view meets `until`. It gives the views that it labelled. */
  async function label(answerOf, until = () => false) {
    const seen = [];
    for (let now = await view(); now.row && !until(now, seen.length); now = await view()) {
      seen.push(now);
      await session.act({ type: "label", row: now.row.index, answer: answerOf(now.row.index, now) });
    }
    return seen;
  }
  return { ...opened, session, view, label, close };
}
