import { type CascadeRow, cascadeCoverage } from "../stats/cascade.js";
import type { RiskPoint } from "../stats/metrics.js";
import { at, mean, range, sum } from "../util/lists.js";
import type { Replies } from "./ask-candidates.js";

/** One way to use the candidates. The figures that need labels are absent without them. */
export interface RankedSetup {
  kind: "single" | "panel" | "cascade";
  /** In a cascade, the last is asked only where the others' confidence is below `threshold`. */
  models: string[];
  threshold?: number;
  /** For one row. The cost is in dollars, and null where a price is unknown. */
  calls: number;
  cost: number | null;
  /** No set-up that ranks higher costs as little. */
  isBestAtItsCost: boolean;
  accuracy?: number;
  /** The largest share of the rows that one threshold accepts within the error. */
  passes?: number;
  /** The share of accepted answers that is wrong, averaged over all thresholds. */
  meanRisk?: number;
}

/** What `choose` found. Without labels, the set-ups are ranked by their agreement with all the candidates together. */
export interface Choice<Setup = RankedSetup> {
  rows: number;
  failedRows: number;
  labelled: boolean;
  maxError: number;
  /** The best first. */
  setups: Setup[];
}

const LARGEST_PANEL = 3;
/** Without labels nothing shows where a cascade's threshold belongs, so it is put below about this share of the rows. */
const ESCALATED_UNLABELLED = 0.25;

interface Trial {
  members: number[];
  dear?: number;
  rows: CascadeRow[];
  curve: RiskPoint[];
  meanRisk: number;
}

/** Every single model, pair, triple and cascade, best first. Mean risk sets the order, since it is steadier than any one threshold. */
export async function rankSetups(replies: Replies, names: string[], maxError: number): Promise<RankedSetup[]> {
  const panels: Trial[] = [];
  for (const members of subsets(range(names.length), LARGEST_PANEL))
    panels.push(trialOf({ members, rows: await replies.scoresOf(members) }));
  const alone = panels.filter(({ members }) => members.length === 1);
  const cascades = panels
    .filter(({ members }) => members.length < LARGEST_PANEL)
    .flatMap((first) =>
      alone
        .filter((dear) => isWorthEscalating(first, dear, alone, replies.costs))
        .map(({ members: [dear], rows }) =>
          trialOf({
            members: first.members,
            dear,
            rows: first.rows.map((row, index) => ({ ...row, second: rows[index] })),
          }),
        ),
    );
  const priceOf = ({ cost, calls }: RankedSetup) => (replies.costs.includes(null) ? calls : (cost ?? 0));
  const ranked = [...panels, ...cascades]
    .map((trial) => ({ trial, setup: describe(trial, replies, names, maxError) }))
    // A cascade that escalates nothing is its first stage.
    .filter(({ trial, setup }) => trial.dear === undefined || setup.calls > trial.members.length)
    .sort((a, b) => a.trial.meanRisk - b.trial.meanRisk || priceOf(a.setup) - priceOf(b.setup));
  let cheapest = Infinity;
  return ranked.map(({ setup }) => {
    const isBestAtItsCost = priceOf(setup) < cheapest;
    cheapest = Math.min(cheapest, priceOf(setup));
    return { ...setup, isBestAtItsCost };
  });
}

function subsets(items: number[], most: number): number[][] {
  if (most === 0) return [];
  return items.flatMap((item, index) => [
    [item],
    ...subsets(items.slice(index + 1), most - 1).map((rest) => [item, ...rest]),
  ]);
}

function trialOf(trial: Omit<Trial, "curve" | "meanRisk">): Trial {
  const curve = cascadeCoverage(trial.rows);
  const meanRisk = sum(curve.map(({ risk, coverage }, index) => risk * (coverage - (curve[index - 1]?.coverage ?? 0))));
  return { ...trial, curve, meanRisk };
}

/** A model is escalated to only if it is better than each of the first ones, and dearer than all of them together. */
function isWorthEscalating({ members }: Trial, dear: Trial, alone: Trial[], costs: Replies["costs"]): boolean {
  const isDearer =
    costs.includes(null) || (costs[at(dear.members, 0)] ?? 0) > sum(members.map((one) => costs[one] ?? 0));
  return isDearer && members.every((member) => dear.meanRisk < at(alone, member).meanRisk);
}

function describe(trial: Trial, { costs, isLabelled }: Replies, names: string[], maxError: number): RankedSetup {
  const { members, dear, rows, curve, meanRisk } = trial;
  const loosest = curve.findLast(({ risk }) => risk <= maxError);
  const rising = rows.map(({ confidence }) => confidence).sort((a, b) => a - b);
  const usual = at(rising, Math.floor(rising.length * ESCALATED_UNLABELLED));
  const threshold = dear === undefined ? undefined : (isLabelled && loosest?.threshold) || usual;
  const isEscalated = rows.map(({ confidence }) => confidence < (threshold ?? 0));
  const escalated = mean(isEscalated.map(Number));
  const used = dear === undefined ? members : [...members, dear];
  const shareOf = (model: number) => (model === dear ? escalated : 1);
  const accuracy = mean(rows.map((row, index) => +(isEscalated[index] ? (row.second ?? row) : row).correct));
  return {
    kind: dear !== undefined ? "cascade" : members.length > 1 ? "panel" : "single",
    models: used.map((model) => at(names, model)),
    // Further digits only order replies by their length, which a threshold of four digits ignores.
    ...(threshold !== undefined && { threshold: Number(threshold.toFixed(4)) }),
    calls: sum(used.map(shareOf)),
    cost: used.some((model) => costs[model] === null)
      ? null
      : sum(used.map((model) => shareOf(model) * (costs[model] ?? 0))),
    isBestAtItsCost: false,
    ...(isLabelled && { accuracy, passes: loosest?.coverage ?? 0, meanRisk }),
  };
}
