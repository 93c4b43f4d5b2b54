import { replay, type Scored } from "../../src/index.js";
import { softmax } from "../../src/pool/mean.js";
import type { GradedAnswer } from "../../src/records/run.js";
import { courseOf, findStop, readingsUntil } from "../../src/tuning/stop-rule.js";
import { at, mean, range } from "../../src/util/lists.js";
import { rounded } from "../support.js";
import { ARC_DEV, cached, defaultModel, difference, EVERY_ORDER, quality, runSide, sample } from "./trial.js";

const CHOICES = 4;
const FIRST_ROWS = 50;

/** Ways to read fewer than all four orders. Each learns from the first rows, and is measured on the others. */
export async function run(folder: string): Promise<object[]> {
  const rows = (await sample(folder, ARC_DEV, 150)).filter(({ choices }) => choices?.length === CHOICES);
  const model = await cached(await defaultModel());
  const { outcomes } = await runSide(rows, { model, method: EVERY_ORDER });
  const auto = (await runSide(rows.slice(FIRST_ROWS), { model, method: "auto" })).outcomes;
  const [first, later] = [outcomes.slice(0, FIRST_ROWS), outcomes.slice(FIRST_ROWS)];
  const line = (method: string, calls: number, scored: Scored[]) => ({
    method,
    rows: scored.length,
    calls: rounded(calls),
    ...quality(scored),
    "Brier less every order's": difference(scored, later).Brier,
  });
  const bias = letterBias(first);
  const rule = findStop(first)?.rule;
  const counts = later.map((outcome) => (rule ? readingsUntil(rule, courseOf(outcome)) : CHOICES));
  return [
    line("every order", CHOICES, later),
    line("auto", mean(auto.map(({ variants = [] }) => variants.length)), auto),
    ...[1, 2].flatMap((to) => [
      line(
        "fewer orders",
        to,
        later.map((outcome) => replay(outcome, { to })),
      ),
      line(
        "PriDe",
        to,
        later.map((outcome) => replay(withoutBias(outcome, bias), { to })),
      ),
    ]),
    line(
      `tune's stop: ${JSON.stringify(rule ?? "none")}`,
      mean(counts),
      later.map((outcome, row) => replay(outcome, { to: counts[row] })),
    ),
  ];
}

/** PriDe (Zheng et al. 2024): over a row's rotations, the mean log-probability of a letter is the model's bias for it. */
function letterBias(outcomes: GradedAnswer[]): number[] {
  const byRow = outcomes.map(({ variants = [] }) =>
    softmax(
      range(CHOICES).map((letter) => mean(variants.map(({ reading }) => Math.log(at(reading, letter).probability)))),
    ),
  );
  return range(CHOICES).map((letter) => mean(byRow.map((bias) => at(bias, letter))));
}

function withoutBias(outcome: GradedAnswer, bias: number[]): GradedAnswer {
  const variants = outcome.variants?.map((variant) => {
    const shares = softmax(variant.reading.map(({ probability }, letter) => Math.log(probability / at(bias, letter))));
    return {
      ...variant,
      reading: variant.reading.map(({ answer }, letter) => ({ answer, probability: at(shares, letter) })),
    };
  });
  return { ...outcome, variants };
}
