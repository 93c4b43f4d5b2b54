import type { Choice as Found, RankedSetup } from "../choose/rank-setups.js";
import { counted, dollars, percent } from "../util/format.js";
import { uniqueBy } from "../util/lists.js";
import { gridTable, html, partOf, wholePage } from "./layout.js";
import { alignedText } from "./tables.js";

/** Each set-up has the flags that use it. */
export type Choice = Found<RankedSetup & { flags: string }>;

const PAGE_ROWS = 100;

function nameOf({ kind, models }: RankedSetup): string {
  return kind === "cascade" ? `${models.slice(0, -1).join(" + ")}, then ${models.at(-1)}` : models.join(" + ");
}

function gridOf(
  { setups, labelled, maxError }: Choice,
  isShown: (setup: RankedSetup, rank: number) => boolean,
): string[][] {
  const header = ["set-up", "rank", ...(labelled ? [`passes at ${percent(maxError, 3)}`, "right", "mean risk"] : [])];
  const lines = setups.flatMap((setup, index) => {
    const { passes = 0, accuracy = 0, meanRisk = 0, calls, cost } = setup;
    const figures = labelled ? [percent(passes), percent(accuracy), meanRisk.toFixed(3)] : [];
    const price = cost === null ? "unknown" : dollars(cost * 1000);
    return isShown(setup, index) ? [[nameOf(setup), String(index + 1), ...figures, calls.toFixed(2), price]] : [];
  });
  return [[...header, "calls a row", "1,000 rows"], ...lines];
}

/** The best at each cost, and the best of each kind and size. */
function shortList(choice: Choice): string[][] {
  const leaders = new Set(uniqueBy(choice.setups, ({ kind, models }) => (kind === "panel" ? models.length : kind)));
  return gridOf(choice, (setup) => setup.isBestAtItsCost || leaders.has(setup as Choice["setups"][number]));
}

function notesOn({ rows, failedRows, labelled, setups }: Choice): string[] {
  const failed =
    failedRows > 0
      ? ` Another ${counted(failedRows, "row")} failed, and ${failedRows > 1 ? "are" : "is"} left out.`
      : "";
  return [
    `${counted(setups.length, "set-up")}, compared on ${counted(rows, "row")}.${failed} These are the best at each cost, and of each kind.`,
    labelled
      ? "They are ranked by mean risk: the share of accepted answers that is wrong, averaged over all thresholds. The shares that pass were picked with these labels, so tune will certify less. Certify on other rows."
      : "The rows have no labels, so this is only an order, by agreement with all the candidates together. It favours models that share their mistakes, and larger panels.",
  ];
}

/** The best set-up, and the best that costs at most half as much. */
function picksOf({ setups }: Choice): [string, string][] {
  const [best] = setups;
  const priceOf = ({ cost, calls }: RankedSetup) => (setups.some((one) => one.cost === null) ? calls : (cost ?? 0));
  const cheaper = best && priceOf(best) > 0 && setups.find((setup) => priceOf(setup) <= priceOf(best) / 2);
  return [
    ...(cheaper ? [["At half the cost or less", cheaper.flags] as [string, string]] : []),
    ["The best", best?.flags ?? ""],
  ];
}

export function choiceText(choice: Choice): string {
  const picks = picksOf(choice).map(([name, flags]) => `${name}:\n  ${flags}`);
  return [alignedText(shortList(choice)), notesOn(choice).join("\n"), picks.join("\n")].join("\n\n");
}

/** The same as one HTML page that needs nothing else. */
export function choicePage(choice: Choice): string {
  const { setups } = choice;
  const first = gridOf(choice, (_, rank) => rank < PAGE_ROWS);
  return wholePage({
    command: "choose",
    headline: setups[0] ? `${nameOf(setups[0])} ranks first.` : "There is no set-up to rank.",
    body: html`<section>
      <h2>The best set-ups</h2>
      ${gridTable("The best set-ups", shortList(choice))}
      ${notesOn(choice).map((note) => html`<p class="muted">${note}</p>`)}
    </section>
    <section>
      <h2>The flags to use</h2>
      ${picksOf(choice).map(([name, flags]) => html`<h3>${name}</h3><p class="reply">${flags}</p>`)}
    </section>
    <section>
      <h2>All set-ups${partOf(PAGE_ROWS, setups.length)}</h2>
      ${gridTable("All set-ups", first)}
    </section>`,
  });
}
