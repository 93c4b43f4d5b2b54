import { HowsureError, inputError } from "../core/errors.js";
import type { LabelledRow } from "../core/labelled.js";
import { maxBy, mean, range } from "../core/lists.js";
import type { Method } from "../core/method.js";
import type { SEARCHES } from "../core/names.js";
import { seededRandom } from "../core/random.js";
import type { Outcome } from "../core/run.js";
import { ece } from "../stats/metrics.js";
import { nextPoint, type Trial } from "../stats/parzen.js";
import { replay, TEMPERATURES } from "../stats/replay.js";
import { type MeasureOptions, measure, succeeded } from "./measure.js";
import { AUTOAUGMENT, MAGNITUDES, POLICY_SPACE, toPolicies } from "./policy-space.js";

export type SearchName = (typeof SEARCHES)[number];
type Settings = Partial<Method>;

export interface SearchResult {
  best: Settings;
  /** What `score` is, in each of the trials. */
  criterion: string;
  trials: { name: string; settings: Settings; score: number; rows: number }[];
}

interface Search {
  /** Its settings, or as many like them, for estimating the cost. */
  tries: Settings[];
  run(rows: LabelledRow[], options: MeasureOptions & { runs?: number }): Promise<SearchResult>;
}

const SINGLE_EDITS = ["synonym", "swap", "delete", "insert"];

/** The papers' searches, each on top of the user's settings. */
export function paperSearch(name: SearchName, base: Settings): Search {
  switch (name) {
    case "magnitude":
      if (!SINGLE_EDITS.includes(base.name ?? ""))
        throw inputError(`The magnitude search needs one word edit as its --method: ${SINGLE_EDITS.join(", ")}.`);
      return gridSearch(
        base,
        MAGNITUDES.map((magnitude) => ({ magnitude })),
      );
    case "randaugment":
      return gridSearch(
        { ...base, name },
        [1, 2, 3].flatMap((operations) => MAGNITUDES.map((magnitude) => ({ operations, magnitude }))),
      );
    case "autoaugment":
      return policySearch({ ...base, name });
    case "temperature":
      return temperatureSearch({ name: "cape", ...base, softmaxTemperature: 1 });
    case "ensemble":
      return ensembleSearch({ name: "cape", ...base, vary: ["template", "order"] });
    default:
      throw inputError(`There is no search "${name}".`);
  }
}

/** The outcomes under each seed. */
async function outcomesOf(
  rows: LabelledRow[],
  settings: Settings,
  options: MeasureOptions & { runs?: number },
): Promise<Outcome[][]> {
  const runs: Outcome[][] = [];
  for (const run of range(options.runs ?? 1)) {
    const { outcomes } = await measure(rows, settings, { ...options, seed: (options.seed ?? 0) + run });
    runs.push(requireSome(outcomes));
  }
  return runs;
}

export function requireSome(outcomes: (Outcome | { error: string })[]): Outcome[] {
  const good = outcomes.filter(succeeded);
  if (good.length === 0)
    throw new HowsureError("call-failed", `Every row failed. The first: ${(outcomes[0] as { error: string }).error}`);
  return good;
}

const describe = (settings: Settings) =>
  Object.entries(settings)
    .map((entry) => entry.join(" "))
    .join(", ");
const lowest = (trials: SearchResult["trials"]) => maxBy(trials, ({ score }) => -score)?.settings ?? {};

function gridSearch(base: Settings, grid: Settings[]): Search {
  return {
    tries: grid.map((point) => ({ ...base, ...point })),
    async run(rows, options) {
      const trials: SearchResult["trials"] = [];
      for (const point of grid) {
        const settings = { ...base, ...point };
        trials.push({
          name: describe(point),
          settings,
          score: mean((await outcomesOf(rows, settings, options)).map(ece)),
          rows: rows.length,
        });
      }
      return { best: lowest(trials), criterion: "ECE", trials };
    },
  };
}

/** One run gives the log-likelihoods, and every temperature is worked out from those. */
function temperatureSearch(base: Settings): Search {
  return {
    tries: [base],
    async run(rows, options) {
      const runs = await outcomesOf(rows, base, options);
      const readings = runs.flat().flatMap(({ variants = [] }) => variants.flatMap(({ reading }) => reading));
      if (!readings.some(({ logLikelihood }) => logLikelihood !== undefined)) {
        throw new HowsureError(
          "unsupported",
          "The softmax temperature acts on log-likelihoods, and votes have none. Use a method that reads letters or text.",
        );
      }
      const trials = TEMPERATURES.map((softmaxTemperature) => ({
        name: describe({ softmaxTemperature }),
        settings: { ...base, softmaxTemperature },
        score: mean(runs.map((outcomes) => ece(outcomes.map((outcome) => replay(outcome, { softmaxTemperature }))))),
        rows: rows.length,
      }));
      return { best: lowest(trials), criterion: "ECE", trials };
    },
  };
}

/** The make-up, in orders by templates, whose readings disagree most. It needs no labels. */
function ensembleSearch(base: Settings): Search {
  const n = typeof base.n === "number" ? base.n : 8;
  const tries = range(n + 1)
    .filter((count) => n % count === 0)
    .map((templateCount) => ({ ...base, n, templateCount }));
  return {
    tries,
    async run(rows, options) {
      const trials: SearchResult["trials"] = [];
      for (const settings of tries) {
        const score = mean((await outcomesOf(rows, settings, options)).flat().map(({ ambiguity = 0 }) => ambiguity));
        trials.push({
          name: `${n / settings.templateCount} orders x ${settings.templateCount} templates`,
          settings,
          score,
          rows: rows.length,
        });
      }
      return { best: maxBy(trials, ({ score }) => score)?.settings ?? base, criterion: "ambiguity", trials };
    },
  };
}

/** Text AutoAugment: the best three of 50 policy sets, pooled. */
function policySearch(base: Settings): Search {
  const typical = toPolicies(
    POLICY_SPACE.map((dimension, index) => (dimension === "unit" ? 0.5 : Math.floor(index / 3) % dimension)),
  );
  return {
    tries: new Array(AUTOAUGMENT.trials).fill({ ...base, policies: typical }),
    async run(rows, options) {
      const random = seededRandom("policies", options.seed ?? 0);
      const tried: Trial[] = [];
      while (tried.length < AUTOAUGMENT.trials) {
        const point = nextPoint(POLICY_SPACE, tried, random);
        tried.push({
          point,
          loss: mean((await outcomesOf(rows, { ...base, policies: toPolicies(point) }, options)).map(ece)),
        });
      }
      const best = tried.toSorted((a, b) => a.loss - b.loss).slice(0, AUTOAUGMENT.pooled);
      const trials = tried.map(({ point, loss }, index) => ({
        name: `trial ${index + 1}`,
        settings: { ...base, policies: toPolicies(point) },
        score: loss,
        rows: rows.length,
      }));
      return { best: { ...base, policies: best.flatMap(({ point }) => toPolicies(point)) }, criterion: "ECE", trials };
    },
  };
}
