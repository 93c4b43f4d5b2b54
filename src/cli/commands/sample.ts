import { isVerdictColumn } from "../../records/cells.js";
import { refuseSelection } from "../../sources/labelled-exchanges.js";
import { drawSample } from "../../sources/sample-file.js";
import { openScoreOutput } from "../../sources/score-output.js";
import { undrawnCentres } from "../../sources/undrawn-centres.js";
import { labelsNeeded } from "../../stats/guarantee.js";
import { findColumn } from "../../tables/columns.js";
import { openInput } from "../../tables/input.js";
import type { TableOptions } from "../../tables/table.js";
import { writeTable } from "../../tables/write-table.js";
import { isStoreFile } from "../../traffic/store-file.js";
import { counted, percent } from "../../util/format.js";
import { sampleStore } from "../sample-store.js";
import { readingProgress } from "../similar.js";
import { plain, print, printJson, sayWarning, sayWarnings } from "../terminal.js";

interface SampleFlags extends TableOptions {
  n: number;
  join?: string[];
  output: string;
  seed?: number;
  maxError?: number;
  certainty?: number;
  questionColumn?: string;
  json?: boolean;
}

const USUAL_BOUNDS = [0.1, 0.05, 0.01];

export async function run(file: string, flags: SampleFlags): Promise<void> {
  const { output, certainty } = flags;
  const bounds = flags.maxError === undefined ? USUAL_BOUNDS : [flags.maxError];
  const needs = bounds.map((maxError) => labelsNeeded({ maxError, certainty }));
  const draw = isStoreFile(file) ? sampleStore : sampleTable;
  const { rows, from, kept, label, notes, more } = await draw(file, flags);
  if (flags.json) return printJson({ rows, from, keptLabels: kept, needs, ...more });
  const keeping = kept > 0 ? `, and kept the labels of ${kept}` : "";
  const how = isVerdictColumn(label) ? " with yes or no" : "";
  print(
    `Drew ${rows} of ${counted(from, "row")} into ${output}${keeping}. Fill in the column "${label}"${how}, from the top, skipping none.`,
  );
  for (const note of notes) print(plain(note));
  for (const { maxError, fewestRows, likelyRows } of needs)
    print(
      `A bound of ${percent(maxError, 3)} needs at least ${fewestRows} labelled rows that pass, with no error among them, and about ${likelyRows} if ${percent(maxError / 2, 3)} of them are wrong.`,
    );
}

async function sampleTable(file: string, flags: SampleFlags) {
  const { n, seed, output } = flags;
  refuseSelection(file, flags);
  const input = await openInput(file);
  const table = await openScoreOutput(input, { ...flags, onNotice: sayWarning });
  const { rows, setup, kept } = await drawSample(table, n, seed, output, async (drawn) => {
    const made = await undrawnCentres(input, drawn, { ...flags, ...readingProgress() });
    sayWarnings(made?.warnings ?? []);
    return made && (made.stored ?? null);
  });
  // Nobody can write out the one right long answer, but anybody can say whether this one is right.
  const name = setup?.method.claims ? "correct" : "expected";
  const label = findColumn(table, undefined, [name]) ?? name;
  const records = rows.map((row) => ({ ...row, values: { ...row.values, [label]: row.values[label] ?? "" } }));
  const others = new Set(rows.flatMap(({ values }) => Object.keys(values)).filter((column) => column !== label));
  await writeTable(output, records, {
    columns: [...others, label],
    from: { ...table, rows: () => rows },
    inputs: [file],
  });
  return { rows: rows.length, from: table.count, kept, label, notes: [], more: {} };
}
