// The target of finding some share of the rows that have one label, its members. Each is confirmed by the reviewer.
//
// It is the error's exact rule, with "a member" in place of "wrong". The rows that are left after learning are frozen with
// the least likely first, and a uniform sample of them is read. All rows after the sample's (k + 1)th member are read.
// How many may stay unfound grows with each member that is found. If the recall falls short, the file has so many members
// that it could have spared at least that many, so a k that follows the count is never above the one that is at risk.
import { firstThat } from "../../stats/hypergeometric.js";
import { counted, percent } from "../../util/format.js";
import { range } from "../../util/lists.js";
import type { Job } from "../job.js";
import { slipsIn } from "../slips.js";
import { type State, skippedRows } from "../state.js";
import { drawFrom, lotsFor, roundsOf, spreadOver } from "./error-check.js";
import { nextLesson } from "./error-plan.js";
import { counterOf, marks, sharesAmong, unreadPart } from "./estimates.js";
import { checkSize, mayBeMissed, nextRecallStep, type Recall } from "./recall-plan.js";
import { toleratedWrong, tolerates } from "./rule.js";
import type { Progress, Target } from "./target.js";

/** One member more may end the reading, so only this many rows are asked for at a time. */
const AT_A_TIME = 8;

export function recallTarget(job: Job, recall: Recall): Target {
  const { label, share, certainty } = recall;
  const [name, total] = [`recall ${label}`, job.ids.length];
  const lots = lotsFor(job, name);
  const membersIn = ({ labels }: State) => [...labels].flatMap(([row, { key }]) => (key === label ? row : []));

  /** How many slips may have hidden a member, or else made one. A difference that isn't settled may be either. */
  function slipsAbout(state: State, isMember: boolean): number {
    return slipsIn(state, certainty, ({ first, second }, settled) => {
      const isOpen = settled === first || settled?.key == null;
      return [first.key, second.key].includes(label) && (isOpen || (settled.key === label) === isMember);
    });
  }

  /** All of this is settled by what was known at the freeze. */
  function checkOf(state: State) {
    const freeze = state.steps.find(({ target, order }) => target === name && order);
    if (!freeze?.order) return undefined;
    const { order } = freeze;
    const isFrozen = marks(order, total);
    const [found, skips] = [membersIn(state), skippedRows(state)].map(
      (rows) => rows.filter((row) => !isFrozen[row]).length,
    );
    const plan = checkSize(spreadOver(order, freeze.sizedFor?.doubts ?? []), recall, found ?? 0, skips ?? 0);
    const isTighter = plan.allowed < (freeze.sizedFor?.allowed ?? 0) || certainty > (freeze.sizedFor?.certainty ?? 1);
    const rows = isTighter ? drawFrom(order, lots, Math.max(freeze.rows.length, plan.size)) : freeze.rows;
    const urn = { total: order.length, drawn: rows.length };
    const mostK = Math.max(0, toleratedWrong(urn, plan.allowed, certainty));
    const limit = firstThat(
      0,
      urn.total,
      (some) => some + mostK >= urn.total || tolerates(mostK, urn, some, certainty),
    );
    const sampling = { isFrozen, isDrawn: marks(rows, total), answers: job.answers };
    return { order, rows, urn, mostK, limit, skips: skips ?? 0, unread: plan.unread, ...sampling };
  }
  let check: ReturnType<typeof checkOf>;

  function progress(state: State): Progress & { left?: number } {
    const { labels, undone } = state;
    const isOpen = (row: number) => !labels.has(row) && !undone.has(row);
    const learning = roundsOf(state, name).flatMap(({ rows }) => rows.filter(isOpen));
    if (learning.length === 0) check ??= checkOf(state);
    if (!check || learning.length > 0) return { phase: "learn", due: learning };
    const { order, rows, urn, mostK, limit, isDrawn } = check;
    if (rows.some((row) => !labels.has(row))) return { phase: "check", due: rows.filter(isOpen) };

    const [hidden, mistaken] = [slipsAbout(state, true), slipsAbout(state, false)];
    const allowed = mayBeMissed(Math.max(0, membersIn(state).length - mistaken), share);
    const k = Math.min(mostK, toleratedWrong(urn, allowed - check.skips, certainty));
    // A skipped row may be a member.
    const mayBeMember = (row: number) => [label, null].includes(labels.get(row)?.key as string);
    const standing = k < 0 ? 0 : order.indexOf(order.filter((row) => isDrawn[row] && mayBeMember(row))[k] ?? -1);
    const stands = standing < 0 ? order : order.slice(0, standing);
    const unread = (some: number[]) => some.filter((row) => !labels.has(row)).length;
    const found = stands.filter((row) => !isDrawn[row] && labels.get(row)?.key === label).length;
    const most = Math.max(0, (k === mostK ? limit : allowed - check.skips) - found);
    const above = unread(stands);
    const excess = skippedRows(state).length + hidden + unread(order) - above + Math.min(above, most) - allowed;
    const due = excess > 0 ? order.filter(isOpen).slice(-Math.min(excess, AT_A_TIME)).reverse() : [];
    return due.length > 0 ? { phase: "finish", due, left: excess } : { phase: "done", due, isMet: excess <= 0 };
  }

  return {
    name,
    progress,
    rowsLeft(state, { phase }) {
      if (phase === "finish" || phase === "done") return progress(state).left ?? 0;
      const unread = check?.unread ?? roundsOf(state, name).at(-1)?.unread;
      return unread === undefined ? undefined : Math.max(0, Math.round(total - state.labels.size - unread));
    },
    lesson(state) {
      if (state.steps.some(({ target, order }) => target === name && order)) return undefined;
      const lesson = nextLesson(job, state, { rounds: roundsOf(state, name) });
      return lesson && { ...lesson, target: name, skips: skippedRows(state).length };
    },
    plan: (lesson, believe) => nextRecallStep(job, recall, lesson, lots, believe),
    drawOf: (_, row) => (check?.isDrawn[row] ? lots.id : undefined),
    status: (state) => `${counted(membersIn(state).length, "row")} with the label ${recall.name} found`,
    notices(state) {
      const found = membersIn(state).length;
      if (share === 1) return [`To find every row with the label ${recall.name}, nearly every row must be read.`];
      if (found === 0 && roundsOf(state, name).length > 1)
        return [
          `None of the likeliest rows has the label ${recall.name}. To show that there is none, nearly every row must be read.`,
        ];
      if (check && skippedRows(state).length > mayBeMissed(found, share))
        return [
          `A skipped row may have the label ${recall.name}. Go back to those first, or the recall may be out of reach.`,
        ];
      const isRare = check && found > 0 && check.unread < 0.12 * total && mayBeMissed(found, share) === 0;
      return isRare
        ? [`So few rows have the label ${recall.name} that none may be missed, so nearly every row must be read.`]
        : [];
    },
    finding(state, { phase, isMet }) {
      if (phase !== "done" || !check) return { refusal: "Nothing is certified yet." };
      const [all, found] = [range(total), membersIn(state).length];
      const shares = sharesAmong(
        all,
        job,
        state,
        job.answers,
        counterOf(all, state, unreadPart(check, state), certainty),
      );
      const parts = { shares, found: { [recall.name]: found } };
      if (!isMet)
        return {
          ...parts,
          refusal: `The recall of ${recall.name} is not certified, because a skipped row may have that label.`,
        };
      const claim =
        found === 0
          ? `no row has the label ${recall.name}`
          : `the ${counted(found, "row")} found with the label ${recall.name} ${found === 1 ? "is" : "are"} at least ${percent(share, 3)} of all that have it`;
      return { ...parts, claim };
    },
  };
}
