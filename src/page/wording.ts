import type { Outcome } from "../review/outcome.js";
import type { Goal } from "../review/targets/table.js";
import type { Share } from "../review/targets/target.js";
import type { Estimate } from "../stats/stratified.js";
import { percent } from "../util/format.js";

/** The ends are rounded outward, so that the interval still holds. */
function endsOf({ low, high }: Estimate): number[] {
  return [Math.floor(low * 1000 + 1e-9) / 1000, Math.ceil(high * 1000 - 1e-9) / 1000];
}

function differenceCells(difference: Estimate): string[] {
  const points = (share: number) => `${share > 0 ? "+" : ""}${(100 * share).toFixed(1)}`;
  return [`${points(difference.estimate)} points`, endsOf(difference).map(points).join(" to ")];
}

export interface EstimateTable {
  title: string;
  header: string[];
  /** So many of the first cells name a row, and the others are its figures. */
  names: number;
  rows: (Estimate & { cells: string[] })[];
}

/** A review's estimates, as both the page and the terminal show them. */
export function tablesOf({ shares, groups = [], differences = [], certainty = 0 }: Outcome): EstimateTable[] {
  const interval = `${percent(certainty, 3)} interval`;
  const hasAnswers = shares.some(({ modelShare }) => modelShare > 0);
  const byModel = (text: string) => (hasAnswers ? [text] : []);
  function shareCells(share: Share): string[] {
    const ends = endsOf(share).map((end) => percent(end, 1));
    return [percent(share.estimate, 1), ends.join(" to "), ...byModel(percent(share.modelShare, 1))];
  }
  const isScale = shares.every(({ label }) => Number.isFinite(Number(label)));
  const ordered = isScale ? shares.toSorted((a, b) => Number(a.label) - Number(b.label)) : shares;
  /** One label's rows stand together. With two labels, the second's figures follow from the first's. */
  const byLabel = <T extends Estimate & { label: string }>(rows: T[]) =>
    (shares.length === 2 ? shares.slice(0, 1) : ordered).flatMap(({ label }) =>
      rows.filter((row) => row.label === label),
    );
  const inGroups = groups.flatMap(({ group, shares }) => shares.map((one) => ({ ...one, group })));
  return [
    {
      title: "Each label's true share",
      header: ["Label", "Estimate", interval, ...byModel("By the model"), "In the file"],
      names: 1,
      rows: ordered.map((one) => ({ ...one, cells: [one.label, ...shareCells(one), percent(one.share, 1)] })),
    },
    {
      title: "In each group",
      header: ["Group", "Label", "Estimate", interval, ...byModel("By the model")],
      names: 2,
      rows: byLabel(inGroups.sort((a, b) => b.estimate - a.estimate)).map((one) => ({
        ...one,
        cells: [one.group, one.label, ...shareCells(one)],
      })),
    },
    {
      title: "The differences between groups",
      header: ["Groups", "Label", "Difference", interval],
      names: 2,
      rows: byLabel(differences).map((one) => ({
        ...one,
        cells: [`${one.group} less ${one.minus}`, one.label, ...differenceCells(one)],
      })),
    },
  ].filter(({ rows }) => rows.length > 0);
}

/** A goal in a few words. */
export function goalText({ maxError, minRecall = {}, margin }: Goal): string {
  return [
    Object.entries(minRecall).map(([label, share]) => `find ${percent(share, 3)} of ${label}`),
    maxError === undefined ? [] : `${percent(1 - maxError, 3)} right`,
    margin === undefined ? [] : `shares to within ${percent(margin, 3)}`,
  ]
    .flat()
    .join(", ");
}

/** A warning's figures move, and it is still the same warning. */
export const gistOf = (warning: string) => warning.replace(/\d.*(?=That is too many)/, "");
