// The target of knowing each label's true share to within a margin, in each group of rows.
import { added, type Estimate, scaled } from "../../stats/stratified.js";
import { counted, percent, someOf } from "../../util/format.js";
import { at, groupBy, range, sum } from "../../util/lists.js";
import { fingerprint } from "../../util/random.js";
import type { Job } from "../job.js";
import type { State } from "../state.js";
import { lotsFor } from "./error-check.js";
import { counterOf, labelsOf, marks, sharesAmong } from "./estimates.js";
import type { Difference, Share, Target } from "./target.js";

/** A group's first sample. A later one at most doubles it, and stops short of what a guess from few rows asks for. */
const [FIRST, SHORT_BY, LEAST_MORE] = [30, 0.85, 5];
/** With more groups than this, each is compared with the largest alone. */
const MOST_PAIRED = 20;

export function marginTarget(job: Job, margin: number, certainty: number): Target {
  // Groups are drawn from at different rates, so a draw holds only for the groups that it was made for.
  const name = `margin ${fingerprint(job.groups?.map((group, row) => `${job.ids[row]} ${group}`).sort())}`;
  const [lots, total] = [lotsFor(job, name), job.ids.length];
  const groups = [...groupBy(range(total), (row) => job.groups?.[row] ?? "")];
  const stepsOf = ({ steps }: State) => steps.filter(({ target }) => target === name);
  const drawnIn = (state: State) => stepsOf(state).flatMap(({ rows }) => rows);
  const dueIn = (state: State) => drawnIn(state).filter((row) => !state.labels.has(row));

  /** Each group as it stands. `needs` is how many more of its rows the margin probably takes. */
  function standings(state: State) {
    // The rows that had a label before the first draw were not chosen by it, so they are counted as they are.
    const order = stepsOf(state)[0]?.order ?? range(total).filter((row) => !state.labels.has(row));
    const sampling = { isFrozen: marks(order, total), isDrawn: marks(drawnIn(state), total), answers: job.answers };
    const labels = labelsOf(job, state);
    return groups.map(([group, rows]) => {
      const count = counterOf(rows, state, sampling, certainty);
      const counts = new Map(labels.map((label) => [label, count(label)]));
      const reaches = [...counts.values()].map(({ estimate, low, high }) => Math.max(estimate - low, high - estimate));
      const excess = Math.max(0, ...reaches) / (margin * rows.length);
      const open = rows.filter((row) => sampling.isFrozen[row] && !sampling.isDrawn[row]);
      const drawn = rows.filter((row) => sampling.isDrawn[row]).length;
      // An interval's width falls with the root of 1 / drawn - 1 / all.
      const size = drawn + open.length;
      const enoughFor = (times: number) =>
        drawn === 0 ? FIRST : 1 / ((1 / drawn - 1 / size) * (times / excess) ** 2 + 1 / size) || size;
      const needs = excess <= 1 ? 0 : Math.min(open.length, Math.max(1, Math.ceil(enoughFor(1) - drawn)));
      return { group, rows, order, counts, open, drawn, needs, enoughFor, isMet: excess <= 1 };
    });
  }

  /** Rows are drawn from each of the model's answers in turn, in proportion to how many have it. */
  let turns: Float64Array | undefined;
  function inTurn(open: number[], order: number[]): number[] {
    if (!turns) {
      const isFrozen = marks(order, total);
      const frozen = lots.rows().filter((row) => isFrozen[row]);
      const lotOf = new Map(frozen.map((row, place) => [row, place]));
      turns = new Float64Array(total);
      for (const rows of groupBy(frozen, (row) => JSON.stringify([job.groups?.[row], job.answers[row]])).values()) {
        // Where a stratum starts is random too, so a small one has its fair chance of being drawn from at all.
        const start = 1 - (1 - (lotOf.get(at(rows, 0)) ?? 0) / frozen.length) ** rows.length;
        for (const [place, row] of rows.entries()) turns[row] = (place + start) / rows.length;
      }
    }
    return open.toSorted((a, b) => (turns?.[a] ?? 0) - (turns?.[b] ?? 0));
  }

  let expected = Math.min(total, groups.length * Math.ceil(0.3 / margin ** 2));
  return {
    name,
    progress(state) {
      const due = dueIn(state);
      if (due.length > 0) return { phase: "check", due: due.filter((row) => !state.undone.has(row)) };
      const all = standings(state);
      if (all.some(({ needs }) => needs > 0)) return { phase: "check", due };
      return { phase: "done", due, isMet: all.every(({ isMet }) => isMet) };
    },
    rowsLeft: (state, { phase, due }) =>
      phase === "done" ? 0 : due.length + Math.max(0, expected - drawnIn(state).length),
    lesson(state) {
      if (dueIn(state).length > 0) return undefined;
      const [all, rounds] = [standings(state), stepsOf(state).length];
      if (rounds > 0) expected = sum(all.map(({ drawn, needs }) => drawn + needs));
      const rows = all.flatMap(({ open, order, drawn, needs }) => {
        const more = drawn === 0 ? needs : Math.min(drawn, Math.max(Math.min(needs, LEAST_MORE), SHORT_BY * needs));
        return inTurn(open, order).slice(0, Math.ceil(more));
      });
      const outlook = [1, 2, 0.5].map((times): [string, number] => [
        `a margin of ${percent(times * margin, 3)}`,
        sum(all.map(({ enoughFor }) => enoughFor(times))),
      ]);
      // They come mixed, so that their order says nothing of the model's answers.
      rows.sort((a, b) => (at(job.ids, a) < at(job.ids, b) ? -1 : 1));
      const step = {
        type: "step" as const,
        target: name,
        rows,
        isRandom: true,
        outlook: rounds ? outlook : undefined,
        order: rounds ? undefined : all[0]?.order,
      };
      return { target: name, taught: new Map(), taken: [], rounds, step };
    },
    drawOf: (state, row) => (stepsOf(state).some(({ rows }) => rows.includes(row)) ? lots.id : undefined),
    notices(state) {
      if (stepsOf(state).length < 2 || expected < 0.95 * total) return [];
      return [`A margin of ${percent(margin, 3)} needs nearly every row here. A wider one needs far fewer.`];
    },
    finding(state, { phase }) {
      if (phase !== "done") return { refusal: "Nothing is certified yet." };
      const all = standings(state);
      const inGroups = all.map(({ group, rows, counts }) => ({
        group,
        shares: sharesAmong(rows, job, state, job.answers, (label) => counts.get(label) as Estimate),
      }));
      const overall = (label: string) => added(all.map(({ counts }) => counts.get(label) as Estimate));
      const shares = sharesAmong(range(total), job, state, job.answers, overall);
      const largest = all.toSorted((a, b) => b.rows.length - a.rows.length)[0]?.group;
      const found = { shares, ...(job.groups && { groups: inGroups, differences: differencesOf(inGroups, largest) }) };
      const missed = all.filter(({ isMet }) => !isMet).map(({ group }) => group);
      const where = job.groups ? ` in each of ${counted(groups.length, "group")}` : "";
      if (missed.length === 0)
        return {
          ...found,
          claim: `each label's share${where} is within ${counted(Number((100 * margin).toFixed(3)), "point")} of its estimate`,
          caveat: "For a share, that certainty is approximate, and applies to each one by itself.",
        };
      const which = job.groups ? ` in ${someOf(missed)}` : "";
      return { ...found, refusal: `The margin is not met${which}, because a skipped row may have any label.` };
    },
  };
}

function differencesOf(groups: { group: string; shares: Share[] }[], largest?: string): Difference[] {
  const pairs = groups.flatMap((first, place) => groups.slice(place + 1).map((second) => [first, second] as const));
  return pairs
    .filter((pair) => groups.length <= MOST_PAIRED || pair.some(({ group }) => group === largest))
    .flatMap(([first, second]) =>
      first.shares.map((share) => {
        const other = second.shares.find(({ label }) => label === share.label) ?? share;
        return { label: share.label, group: first.group, minus: second.group, ...added([share, scaled(other, -1)]) };
      }),
    );
}
