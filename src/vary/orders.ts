import type { Choice } from "../core/question.js";
import { at, range } from "../util/lists.js";
import { type Random, shuffled } from "../util/random.js";

/** The runs of choices that may change places. An anchored choice is a run of its own. */
function runsOf(choices: Choice[]): Choice[][] {
  const runs: Choice[][] = [[]];
  for (const choice of choices) {
    if (choice.anchored) runs.push([choice], []);
    else runs.at(-1)?.push(choice);
  }
  return runs;
}

export function randomOrder(choices: Choice[], random: Random): Choice[] {
  return runsOf(choices).flatMap((run) => shuffled(random, run));
}

/** How many rotations put each choice in each of its positions once. */
export function rotationCount(choices: Choice[]): number {
  return Math.max(1, ...runsOf(choices).map(({ length }) => length));
}

/** Rotation number `index`. They come far apart first (0, 2, 1, 3), so that any first few are well spread. */
export function balancedOrder(choices: Choice[], index: number): Choice[] {
  const count = rotationCount(choices);
  const shift = at(spreadShifts(count), index % count);
  return runsOf(choices).flatMap((run) => run.map((_, position) => at(run, (position + shift) % run.length)));
}

/** Halves the circle again and again: 0, 1/2, 1/4, 3/4, 1/8 and so on. */
function spreadShifts(count: number): number[] {
  const bits = Math.ceil(Math.log2(count));
  const reversed = (value: number) => range(bits).reduce((result, bit) => (result << 1) | ((value >> bit) & 1), 0);
  return [...new Set(range(2 ** bits).map((value) => Math.floor((reversed(value) * count) / 2 ** bits)))];
}
