import type { Job } from "../job.js";
import { slipsIn } from "../slips.js";
import type { State } from "../state.js";
import type { Check, Plan } from "./error-check.js";
import { wrongPlaces } from "./error-progress.js";
import { allowedWrong, type Bound, toleratedWrong } from "./rule.js";
import type { Progress } from "./target.js";

/** The check moves the estimate only in blocks of this many rows, so that it gives no hidden answer away. */
const BLOCK = 20;

/** An estimate of how many more rows must be read. There is none before the first ranking. */
export function rowsLeft(
  job: Job,
  bound: Bound,
  state: State,
  { rounds, check }: Plan,
  { phase, due }: Progress,
): number | undefined {
  if (phase === "finish" || phase === "done") return due.length;
  const unread = check ? byCheck(job, bound, state, check) : rounds.at(-1)?.unread;
  if (unread === undefined) return undefined;
  // The unread rows shrink with the root of what slips leave of the bound.
  const room = 1 - slipsIn(state, bound.certainty) / Math.max(1, allowedWrong(job.answers.length, bound));
  const left = job.answers.length - state.labels.size - unread * Math.sqrt(Math.max(0, room));
  return Math.max(due.length, Math.round(left));
}

/** The forecast of the freeze gives way to where the check so far would put the cut. */
function byCheck(job: Job, bound: Bound, state: State, frozen: Check): number {
  const { order, rows: check, unread } = frozen;
  const labelled = check.filter((row) => state.labels.has(row)).length;
  const seen = check.slice(0, labelled - (labelled % BLOCK));
  if (seen.length === 0) return unread;
  const urn = { total: order.length, drawn: check.length };
  const done = seen.length / check.length;
  const k = toleratedWrong(urn, allowedWrong(job.answers.length, bound), bound.certainty);
  const cut = wrongPlaces(state, frozen, seen)[Math.max(0, Math.round((k + 1) * done) - 1)] ?? order.length;
  return (1 - done) * unread + done * cut * (1 - urn.drawn / urn.total);
}
