import { once } from "node:events";
import { inputError, option } from "../../core/errors.js";
import { readLabels } from "../../files/labels.js";
import { servePage } from "../../page/server.js";
import { Session } from "../../page/session.js";
import { intervalText } from "../../page/share-text.js";
import type { Known } from "../../review/answers/form.js";
import { type OpenOptions, openReview } from "../../review/open.js";
import type { Outcome } from "../../review/outcome.js";
import { type Goal, hasGoal, toGoal } from "../../review/targets/table.js";
import { fileToReview } from "../../sources/store-snapshot.js";
import { counted, percent } from "../../util/format.js";
import { openBrowser } from "../open-browser.js";
import { stopSignal } from "../stop-signal.js";
import { plain, print, printJson, say, sayWarning } from "../terminal.js";

interface ReviewFlags extends OpenOptions, Partial<Goal>, Pick<Known, "type" | "scale" | "instruction"> {
  labels?: string;
  port?: number;
  open: boolean;
  json?: boolean;
}

/** With no terminal, nobody may be there to end a finished review, so it ends once its page has been quiet this long. */
const LINGER_MS = 4000;
const MOST_SHARES = 12;

export async function run(file: string, flags: ReviewFlags): Promise<void> {
  const { output, labels, type, scale, multiple, instruction } = flags;
  if (output === "-") throw inputError("A review keeps its labels beside its output. Give -o a file's name.");
  if (!hasGoal(flags) && flags.certainty !== undefined)
    throw inputError(`${option("certainty")} needs ${option("maxError")}.`);
  const goal = hasGoal(flags) ? toGoal(flags) : undefined;
  const known = { choices: labels ? await readLabels(labels) : undefined, type, scale, multiple, instruction };
  const path = await fileToReview(file, output, { ...flags, onNotice: sayWarning });
  const opened = await openReview(path, { ...flags, known, goal, inBackground: true, onNotice: sayWarning });
  try {
    for (const guess of opened.source.guesses) say(guess);
    const session = new Session(opened);
    await showPage(session, flags);
    report(session, flags);
  } finally {
    await opened.close();
  }
}

/** Serves the page until the person stops. */
async function showPage(session: Session, { port, open, output }: ReviewFlags): Promise<void> {
  const stop = () => void session.act({ type: "stop" });
  const atTerminal = Boolean(process.stderr.isTTY);
  const quiet = setTimeout(() => !atTerminal && session.isFinished && stop(), LINGER_MS);
  const page = await servePage(session, { port, onRequest: () => void quiet.refresh() });
  const stopped = once(session, "stop");
  stopSignal().addEventListener("abort", stop);
  session.on("written", () => {
    quiet.refresh();
    say(`Wrote ${output}.${atTerminal ? " Close the review on its page, or press Ctrl-C." : ""}`);
  });
  const { labelled } = session.view();
  say(`${labelled > 0 ? `Going on after ${counted(labelled, "row")}` : "Review the rows"} at ${page.address}`);
  if (atTerminal && open) openBrowser(page.address);
  void session.ready();
  await stopped;
  clearTimeout(quiet);
  await page.close();
}

function report(session: Session, { output, json }: ReviewFlags): void {
  const { outcome, opened, isFinished } = session;
  const { problem, outcome: written } = session.view();
  if (problem) throw new Error(`${problem} Your labels are safe in ${opened.store.path}.`);
  if (!isFinished)
    say(`Your labels are in ${opened.store.path}${written ? ` and ${output}` : ""}. The same command goes on.`);
  if (opened.review.parts.goal && !outcome.certified) process.exitCode = 1;
  if (json) printJson({ finished: isFinished, ...outcome });
  else print(plain([outcome.summary, ...sharesText(outcome)].join("\n")));
}

function sharesText({ shares, certainty = 0 }: Outcome): string[] {
  if (shares.length === 0) return [];
  const rows = shares
    .slice(0, MOST_SHARES)
    .map((one) => [one.label, percent(one.share, 1), intervalText(one), percent(one.modelShare, 1)]);
  const table = [["Label", "Share", `${percent(certainty, 3)} interval`, "By the model"], ...rows];
  const widthOf = (column: number) => Math.max(...table.map((row) => row[column]?.length ?? 0));
  const lines = table.map((row) => row.map((cell, at) => cell[at ? "padStart" : "padEnd"](widthOf(at))).join("   "));
  const more = shares.length - rows.length;
  return ["", ...lines, ...(more > 0 ? [`${option("json")} gives the other ${counted(more, "label")} too.`] : [])];
}
