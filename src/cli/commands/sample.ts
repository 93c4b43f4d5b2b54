import { isVerdictColumn } from "../../records/cells.js";
import type { Traffic } from "../../sources/draw-sample.js";
import { type ErrorBound, labelsNeeded } from "../../stats/guarantee.js";
import { type SampleOptions, sample } from "../../steps/sample.js";
import { kindsText } from "../../traffic/kinds.js";
import { counted, percent } from "../../util/format.js";
import { readingProgress } from "../similar.js";
import { plain, print, printJson, sayWarning } from "../terminal.js";

type SampleFlags = SampleOptions & Partial<ErrorBound> & { json?: boolean };

const USUAL_BOUNDS = [0.1, 0.05, 0.01];

export async function run(file: string, flags: SampleFlags): Promise<void> {
  const { output, certainty } = flags;
  const bounds = flags.maxError === undefined ? USUAL_BOUNDS : [flags.maxError];
  const needs = bounds.map((maxError) => labelsNeeded({ maxError, certainty }));
  const { rows, labelColumn, ...drawn } = await sample(file, { ...flags, ...readingProgress(), onNotice: sayWarning });
  if (flags.json) return printJson({ rows: rows.length, ...drawn, needs });
  const keeping = drawn.keptLabels > 0 ? `, and kept the labels of ${drawn.keptLabels}` : "";
  const how = isVerdictColumn(labelColumn) ? " with yes or no" : "";
  print(
    `Drew ${rows.length} of ${counted(drawn.from, "row")} into ${output}${keeping}. Fill in the column "${labelColumn}"${how}, from the top, skipping none.`,
  );
  if (drawn.kinds) print(plain(trafficText(drawn as Traffic, drawn.keptLabels, flags)));
  for (const { maxError, fewestRows, likelyRows } of needs)
    print(
      `A bound of ${percent(maxError, 3)} needs at least ${fewestRows} labelled rows that pass, with no error among them, and about ${likelyRows} if ${percent(maxError / 2, 3)} of them are wrong.`,
    );
}

function trafficText({ kinds, dates, joined }: Traffic, keptLabels: number, { join }: SampleFlags): string {
  const notes = [
    `They were drawn from the exchanges of ${dates.first} to ${dates.last}.`,
    kinds.length > 1
      ? `They are of ${counted(kinds.length, "kind")}, and each needs a profile of its own. Choose one with --kind, here or for tune:`
      : "They are all of one kind:",
    kindsText(kinds),
    keptLabels > 0 && "The draw kept to the span of the earlier one. For newer exchanges, give -o another name.",
    join && `${counted(joined, "row")} got a label of your own.`,
  ];
  return notes.filter(Boolean).join("\n");
}
