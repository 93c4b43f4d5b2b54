// Which rows people are asked about a second time: a few at random, and those whose labels look like slips.
import type { Job } from "./job.js";
import { chanceAt } from "./likely.js";
import { leastSlipRate, repeatsIn } from "./slips.js";
import { type Answer, isFresh, isPersons, type State } from "./state.js";
import { lotsFor } from "./targets/error-check.js";
import type { Goal } from "./targets/table.js";

/** A row comes again only after this many others, so that its answer is forgotten. At the end, none is worth waiting for. */
const GAP = { usual: 30, least: 5 };
/** A label gets a second look if the learner gave it no more chance than this. */
const UNLIKELY = 0.02;
/** While slips alone keep the goal from being met, this many more rows are due at a time. */
const MENDING = 10;
/** How sure it must be that people differ too much before they are told. This is looked at after every answer. */
const ALARM = 0.99;

export type Repeats = ReturnType<typeof repeatsFor>;

export function repeatsFor(job: Job, goal: Goal) {
  const [lots, total] = [lotsFor(job, "repeat"), job.ids.length];
  /** No amount of reading makes up for a higher rate of slips. */
  const tolerance = Math.min(0.5, goal.maxError ?? 1, ...Object.values(goal.minRecall ?? {}).map((share) => 1 - share));
  /** The unlikely labels among the first `judged` answers. */
  const unlikely: { label: Answer; chance: number }[] = [];
  let judged = 0;

  /** How many are still owed once there are `more` labels than now. Each of the first two differences brings more. */
  function owed(state: State, more = 0): number {
    const labels = state.counts.fresh + more;
    // With this many, slips that would take half of the bound show nine times in ten.
    const telling = (2.3 * labels) / total / Math.max(tolerance, 0.005);
    const usual = Math.min(labels / 10, Math.max(1.2 * Math.sqrt(labels), telling));
    const asked = [...state.seconds.values()].filter(({ second }) => !second.isLook).length;
    return Math.max(0, Math.floor(usual * Math.min(4, 1 + 1.5 * repeatsIn(state).differed)) - asked);
  }

  /** The least likely first. A careful person gets few, and each slip that is found brings more. */
  function looks(state: State, isFree: (row: number) => boolean): number[] {
    const freeze = state.steps.find(({ order, likely }) => order && likely);
    const done = [...state.seconds.values()].filter(({ second }) => second.isLook);
    const found = done.filter(({ agrees }) => !agrees).length;
    const count = Math.floor(Math.sqrt(state.counts.fresh) / 5) + 4 * found - done.length;
    if (!freeze || count <= 0) return [];
    for (const label of state.log.slice(judged).filter(isFresh)) {
      const chance = chanceAt(freeze, label.row, label.key as string);
      if (chance <= UNLIKELY) unlikely.push({ label, chance });
    }
    judged = state.log.length;
    const rows = unlikely.sort((a, b) => a.chance - b.chance).map(({ label }) => label);
    return rows
      .flatMap((label) => (state.labels.get(label.row) === label && isFree(label.row) ? label.row : []))
      .slice(0, count);
  }

  return {
    owed,
    /** Whether people differ so often that reading every row once would not meet the goal. */
    areTooMany: (state: State) => repeatsIn(state).differed > 2 && leastSlipRate(state, ALARM) > tolerance,
    /** `isAtEnd` once the targets want no other row, and `isShort` if slips then keep one from being met. */
    due(state: State, { isAtEnd = false, isShort = false }): { repeats: number[]; looks: number[] } {
      const gap = isAtEnd ? GAP.least : Math.max(GAP.least, Math.min(GAP.usual, state.log.length >> 1));
      const latest = new Set(state.log.slice(-gap).map(({ row }) => row));
      const isFree = (row: number) => !state.seconds.has(row) && !latest.has(row);
      // A row that is read twice is still wrong if both slip, or if one does and the settling does too.
      const canMend = isShort && 3 * leastSlipRate(state, goal.certainty) ** 2 * total < tolerance * total + 0.5;
      const count = Math.max(owed(state), canMend ? MENDING : 0);
      function drawn(test: typeof isFresh): number[] {
        const rows: number[] = [];
        for (const row of count > 0 ? lots.rows() : []) {
          if (test(state.labels.get(row)) && isFree(row) && rows.push(row) === count) break;
        }
        return rows;
      }
      const fresh = drawn(isFresh);
      // Only as a last resort is a label from elsewhere asked for again.
      const repeats = canMend && fresh.length === 0 ? drawn(isPersons) : fresh;
      return { repeats, looks: looks(state, (row) => isFree(row) && !repeats.includes(row)) };
    },
  };
}
