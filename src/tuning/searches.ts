import { failedCall, inputError, option, unsupported } from "../core/errors.js";
import type { LabelledRow } from "../core/labelled.js";
import type { Method } from "../core/method.js";
import type { SEARCHES } from "../core/names.js";
import { type LabelledRunOptions, runLabelled } from "../jobs/run-labelled.js";
import { replay, TEMPERATURES } from "../records/replay.js";
import type { GradedAnswer } from "../records/run.js";
import { isTested, type TestRow, type Untested } from "../records/test-rows.js";
import { ece } from "../stats/metrics.js";
import { nextPoint, type Trial } from "../stats/parzen.js";
import { maxBy, mean, range } from "../util/lists.js";
import { seededRandom } from "../util/random.js";
import { AUTOAUGMENT, MAGNITUDES, POLICY_SPACE, toPolicies } from "./policy-space.js";

export type SearchName = (typeof SEARCHES)[number];
type Settings = Partial<Method>;
type SearchOptions = LabelledRunOptions & { runs?: number };

export type Entrant = { name: string; settings: Settings };

export interface SearchResult {
  best: Settings;
  /** What `score` is, in each of the trials. */
  criterion: string;
  trials: (Entrant & { score: number; rows: number })[];
  /** What the best one made of the rows, where the search kept that. */
  outcomes?: TestRow[];
}

interface Search {
  /** The settings that it will try, or as many that cost the same. They give the estimate of its cost. */
  tries: Settings[];
  run(rows: LabelledRow[], options: SearchOptions): Promise<SearchResult>;
}

const SINGLE_EDITS = ["synonym", "swap", "delete", "insert"];

/** The papers' searches, each on top of the user's settings. */
export function paperSearch(name: SearchName, base: Settings): Search {
  switch (name) {
    case "magnitude":
      if (!SINGLE_EDITS.includes(base.name ?? ""))
        throw inputError(
          `The magnitude search needs one word edit as its ${option("method")}: ${SINGLE_EDITS.join(", ")}.`,
        );
      return gridSearch(MAGNITUDES.map((magnitude) => named(base, { magnitude })));
    case "randaugment": {
      const grid = [1, 2, 3].flatMap((operations) => MAGNITUDES.map((magnitude) => ({ operations, magnitude })));
      return gridSearch(grid.map((point) => named({ ...base, name }, point)));
    }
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
async function outcomesOf(rows: LabelledRow[], settings: Settings, options: SearchOptions): Promise<GradedAnswer[][]> {
  const runs: GradedAnswer[][] = [];
  for (const run of range(options.runs ?? 1)) {
    const { outcomes } = await runLabelled(rows, settings, { ...options, seed: (options.seed ?? 0) + run });
    runs.push(requireSome(outcomes));
  }
  return runs;
}

export function requireSome<T extends GradedAnswer>(outcomes: (T | Untested)[]): T[] {
  const good = outcomes.filter(isTested);
  if (good.length === 0) throw failedCall(`Every row failed. The first: ${(outcomes[0] as { error: string }).error}`);
  return good;
}

/** The base with these settings on top, under a name that lists them. */
function named(base: Settings, point: Settings): Entrant {
  const parts = Object.entries(point).map((entry) => entry.join(" "));
  return { name: parts.join(", "), settings: { ...base, ...point } };
}

const lowest = (trials: SearchResult["trials"]) => maxBy(trials, ({ score }) => -score)?.settings ?? {};
const meanEce = (runs: GradedAnswer[][]) => mean(runs.map(ece));

/** Tries each in turn, and takes the lowest ECE or the highest ambiguity. */
function gridSearch(grid: Entrant[], criterion: "ECE" | "ambiguity" = "ECE"): Search {
  return {
    tries: grid.map(({ settings }) => settings),
    async run(rows, options) {
      const trials: SearchResult["trials"] = [];
      for (const entrant of grid) {
        const runs = await outcomesOf(rows, entrant.settings, options);
        const score = criterion === "ECE" ? meanEce(runs) : mean(runs.flat().map(({ ambiguity = 0 }) => ambiguity));
        trials.push({ ...entrant, score, rows: rows.length });
      }
      const best = criterion === "ECE" ? lowest(trials) : (maxBy(trials, ({ score }) => score)?.settings ?? {});
      return { best, criterion, trials };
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
        throw unsupported(
          "The softmax temperature acts on log-likelihoods, and votes have none. Use a method that reads letters or text.",
        );
      }
      const trials = TEMPERATURES.map((softmaxTemperature) => ({
        ...named(base, { softmaxTemperature }),
        score: mean(runs.map((outcomes) => ece(outcomes.map((outcome) => replay(outcome, { softmaxTemperature }))))),
        rows: rows.length,
      }));
      return { best: lowest(trials), criterion: "ECE", trials };
    },
  };
}

/** Finds the mix of orders and templates whose readings disagree most. It needs no labels. */
function ensembleSearch(base: Settings): Search {
  const n = typeof base.n === "number" ? base.n : 8;
  const counts = range(n + 1).filter((count) => n % count === 0);
  const grid = counts.map((templateCount) => ({
    name: `${n / templateCount} orders x ${templateCount} templates`,
    settings: { ...base, n, templateCount },
  }));
  return gridSearch(grid, "ambiguity");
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
      const trials: SearchResult["trials"] = [];
      const tried: Trial[] = [];
      while (tried.length < AUTOAUGMENT.trials) {
        const point = nextPoint(POLICY_SPACE, tried, random);
        const settings = { ...base, policies: toPolicies(point) };
        const score = meanEce(await outcomesOf(rows, settings, options));
        tried.push({ point, loss: score });
        trials.push({ name: `trial ${tried.length}`, settings, score, rows: rows.length });
      }
      const best = tried.toSorted((a, b) => a.loss - b.loss).slice(0, AUTOAUGMENT.pooled);
      return { best: { ...base, policies: best.flatMap(({ point }) => toPolicies(point)) }, criterion: "ECE", trials };
    },
  };
}
