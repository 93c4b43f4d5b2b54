// Each row's likeliest labels. A step carries them, since the learner is at hand only while a step is planned.
import { at, range, sum } from "../util/lists.js";
import type { Beliefs, Taught } from "./beliefs.js";
import type { State, Step } from "./state.js";

const MOST = 5;

/** A round says it of its own rows, and a freeze of all. */
export function withLikely(step: Step, { answers, chanceOf }: Beliefs, taught: Taught): Step {
  if (!chanceOf) return step;
  const keys = [...new Set([...answers, ...taught.values()])].filter((key) => key !== null).sort();
  const rows = step.order ? range(answers.length) : step.rows;
  const tops = rows.map((): [label: number, chance: number][] => []);
  for (const [label, key] of keys.entries()) {
    const chances = chanceOf(key);
    for (const [place, top] of tops.entries()) {
      const chance = at(chances, at(rows, place));
      if (chance <= (top[MOST - 1]?.[1] ?? 0)) continue;
      top.splice(top.findLastIndex(([, other]) => other >= chance) + 1, 0, [label, chance]);
      top.length = Math.min(MOST, top.length);
    }
  }
  const packed = tops.map((top) => top.flatMap(([label, chance]) => [label, Math.round(1000 * chance)]));
  return { ...step, likely: { keys, rows: rows.map((row, place) => [row, at(packed, place)]) } };
}

const indexes = new WeakMap<Step, Map<number, number[]>>();

function chancesIn(step: Step | undefined, row: number): Map<string, number> | undefined {
  if (!step?.likely) return undefined;
  const { keys, rows } = step.likely;
  if (!indexes.has(step)) indexes.set(step, new Map(rows));
  const packed = indexes.get(step)?.get(row);
  const pair = (some: number[], place: number) =>
    [at(keys, at(some, 2 * place)), at(some, 2 * place + 1) / 1000] as const;
  return packed && new Map(range(packed.length / 2).map((place) => pair(packed, place)));
}

/** The keys of a row's likeliest labels, by the latest step that knows of it. */
export function likelyKeys({ steps }: State, row: number): string[] {
  const step = steps.findLast((one) => chancesIn(one, row));
  return [...(chancesIn(step, row)?.keys() ?? [])];
}

/** The most that a label's chance can be, by what was believed at a freeze. */
export function chanceAt(freeze: Step, row: number, key: string): number {
  const chances = chancesIn(freeze, row);
  return chances?.get(key) ?? Math.max(0, 1 - sum([...(chances?.values() ?? [])]));
}
