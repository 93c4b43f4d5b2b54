// Which rows are likely to be wrong: a logistic regression over a few signals, fitted to the labels so far.
import { fitLogistic, logit, sigmoid } from "../stats/logistic.js";
import type { Job } from "./job.js";
import { type Signal, similarSignals, type Taught } from "./similar.js";

/** Each row's chance of being wrong. */
export type Ranking = (taught: Taught) => Float64Array;

/** How hard the weight of a standardised signal is pulled toward its start. */
const PENALTY = { usual: 3, minor: 8 };

export function createRanking(job: Job): Ranking {
  const { answers, texts } = job;
  const byAnswer = groupsOf(answers);
  const byCopy = groupsOf(groupsOf(texts).of.map((text, row) => `${text} ${byAnswer.of[row]}`));
  const sizes = Float64Array.from(byAnswer.of, (group) => Math.log(byAnswer.sizes[group] as number));
  const lengths = (all: (string | null)[]) => Float64Array.from(all, (text) => Math.log1p(text?.length ?? 0));
  const plain = [sizes, ...(job.classes ? [] : [lengths(texts), lengths(answers)])];
  const fixed = [...confidenceSignals(job), ...plain.map((values) => ({ values, start: 0, isMinor: true }))];
  const similar = job.similar && job.classes ? similarSignals(job) : () => [];
  return (taught) => {
    const wrong = new Map([...taught].map(([row, key]) => [row, key !== answers[row]]));
    const rates = [byAnswer, byCopy].map((groups) => ({
      values: errorAmong(groups, wrong),
      start: 0.1,
      isMinor: true,
    }));
    const signals = [...fixed, ...rates, ...similar(taught)].flatMap(standardised);
    const { weights, intercept } = fitLogistic(
      [...wrong.keys()].map((row) => signals.map(({ values }) => values[row] as number)),
      [...wrong.values()],
      {
        penalty: signals.map(({ isMinor }) => (isMinor ? PENALTY.minor : PENALTY.usual)),
        start: signals.map(({ start }) => start),
      },
    );
    const odds = new Float64Array(answers.length).fill(intercept);
    for (const [index, { values }] of signals.entries())
      for (let row = 0; row < odds.length; row++)
        odds[row] = (odds[row] as number) + (weights[index] as number) * (values[row] as number);
    return odds.map(sigmoid);
  };
}

/** The log-odds suit a calibrated confidence, and the rank suits any other. */
function confidenceSignals({ confidences }: Job): Signal[] {
  const sorted = Float64Array.from(confidences.filter((one) => one !== null)).sort();
  const [first, last] = [new Map<number, number>(), new Map<number, number>()];
  for (const [place, value] of sorted.entries()) {
    first.set(value, first.get(value) ?? place);
    last.set(value, place);
  }
  const filled = Float64Array.from(confidences, (one) => one ?? sorted[sorted.length >> 1] ?? 0.5);
  return [
    { values: filled.map((one) => logit(one, 0.01)), start: -0.4 },
    { values: filled.map((one) => (first.get(one) ?? 0) + (last.get(one) ?? 0)), start: -0.4 },
    { values: Float64Array.from(confidences, (one) => +(one === null)), start: 0 },
  ];
}

function groupsOf(keys: (string | null)[]): { of: number[]; sizes: number[] } {
  const [ids, sizes] = [new Map<string | null, number>(), [] as number[]];
  const of = keys.map((key) => {
    const id = ids.get(key) ?? ids.size;
    ids.set(key, id);
    sizes[id] = (sizes[id] ?? 0) + 1;
    return id;
  });
  return { of, sizes };
}

/** As many rows as this, at the overall error, are added to each group's own. */
const SMOOTHING = 3;

/** The log-odds of a wrong answer among the other labelled rows of each row's group. */
function errorAmong({ of, sizes }: ReturnType<typeof groupsOf>, wrong: Map<number, boolean>): Float64Array {
  const [seen, missed] = [new Float64Array(sizes.length), new Float64Array(sizes.length)];
  for (const [row, isWrong] of wrong) {
    const group = of[row] as number;
    seen[group] = (seen[group] as number) + 1;
    missed[group] = (missed[group] as number) + +isWrong;
  }
  const overall = (missed.reduce((a, b) => a + b, 0) + 1) / (wrong.size + 2);
  return Float64Array.from(of, (group, row) => {
    const others = (seen[group] as number) - +wrong.has(row);
    return logit(((missed[group] as number) - +(wrong.get(row) ?? 0) + SMOOTHING * overall) / (others + SMOOTHING));
  });
}

/** A signal that is the same for every row is left out. */
function standardised({ values, ...rest }: Signal): Signal[] {
  const mean = values.reduce((a, b) => a + b, 0) / values.length;
  const spread = Math.sqrt(values.reduce((total, value) => total + (value - mean) ** 2, 0) / values.length);
  return spread > 1e-6 ? [{ values: values.map((value) => (value - mean) / spread), ...rest }] : [];
}
