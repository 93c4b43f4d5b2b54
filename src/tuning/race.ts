import { HowsureError } from "../core/errors.js";
import type { LabelledRow } from "../core/labelled.js";
import type { Method } from "../core/method.js";
import type { AnswerKind } from "../core/question.js";
import { type LabelledRunOptions, runLabelled } from "../jobs/run-labelled.js";
import { resolveMethod } from "../rater/presets.js";
import type { TestRow } from "../records/test-rows.js";
import { aurc } from "../stats/metrics.js";
import { at, mean } from "../util/lists.js";
import { type Entrant, requireSome, type SearchResult } from "./searches.js";

const SAMPLING = { sampling: { name: "sampling" } };
const SHORT_SAMPLING = { "sampling, short": { name: "sampling", reasoning: false } };
const FOR_CHOICES = {
  single: { name: "single" },
  cape: { name: "cape", read: "auto" as const },
  "delete, short": { name: "delete", reasoning: false, englishOnly: true },
};

/** The methods that are raced against `auto`. */
const RIVALS: Partial<Record<AnswerKind, Record<string, Partial<Method>>>> = {
  choice: FOR_CHOICES,
  boolean: FOR_CHOICES,
  scale: { single: { name: "single" }, ...SAMPLING },
  number: { ...SAMPLING, ...SHORT_SAMPLING },
  text: { ...SHORT_SAMPLING, "p-true": { name: "p-true" } },
  multiple: SAMPLING,
  json: SAMPLING,
};

/** The default search's short list, with the user's settings on top of each. */
export function entrantsFor(type: AnswerKind, base: Partial<Method>, hasPanel: boolean): Entrant[] {
  const all = Object.entries({ auto: { name: "auto" }, ...RIVALS[type] });
  const entrants = all.map(([name, settings]) => ({ name, settings: { ...settings, ...base } }));
  // A baseline scores one model's own answer, so it can't run on a panel.
  return entrants.filter(({ settings }) => !hasPanel || resolveMethod(settings, { type }).pool === "mean");
}

/** How many rows have been seen, and by how many entrants, at the end of each round. Half are dropped after each. */
export function raceRounds(entrants: number, rows: number): { entrants: number; rows: number }[] {
  return halvings(entrants).map((left, round, all) => ({
    entrants: left,
    rows: Math.ceil(rows / 2 ** (all.length - 1 - round)),
  }));
}

function halvings(entrants: number): number[] {
  return entrants < 2 ? [] : [entrants, ...halvings(Math.ceil(entrants / 2))];
}

/** Successive halving, by the area under risk against coverage. In a tie, the cheaper one goes on. */
export async function race(
  entrants: Entrant[],
  rows: LabelledRow[],
  options: LabelledRunOptions,
): Promise<SearchResult> {
  const standings = entrants.map((entrant) => ({
    ...entrant,
    outcomes: [] as TestRow[],
    score: Infinity,
    calls: 0,
  }));
  let running = standings;
  for (const round of raceRounds(entrants.length, rows.length)) {
    running = running.slice(0, round.entrants);
    for (const entrant of running) {
      try {
        const unseen = rows.slice(entrant.outcomes.length, round.rows);
        if (unseen.length > 0)
          entrant.outcomes.push(...(await runLabelled(unseen, entrant.settings, options)).outcomes);
        const good = requireSome(entrant.outcomes);
        // Failing on the hard rows must not look like doing well on the rest.
        entrant.score = aurc(
          entrant.outcomes.map((outcome) => ("error" in outcome ? { confidence: 0, correct: false } : outcome)),
        );
        entrant.calls = mean(good.map(({ cost }) => cost?.calls ?? 0));
      } catch (error) {
        // A method that this model can't run is simply out, unless it was the last one.
        const isOut = error instanceof HowsureError && ["unsupported", "call-failed"].includes(error.code);
        running = running.filter((other) => other !== entrant);
        if (!isOut || running.length === 0) throw error;
      }
    }
    running = running.toSorted((a, b) => a.score - b.score || a.calls - b.calls);
  }
  const trials = standings
    .filter(({ score }) => score < Infinity)
    .map(({ name, settings, score, outcomes }) => ({ name, settings, score, rows: outcomes.length }));
  const { settings: best, outcomes } = at(running, 0);
  return { best, criterion: "area under risk against coverage", trials, outcomes };
}
