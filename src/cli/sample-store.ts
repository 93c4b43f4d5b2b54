import { option } from "../core/errors.js";
import { type DrawOptions, drawExchanges, writeSample } from "../sources/exchange-sample.js";
import { findColumn } from "../tables/columns.js";
import { kindsText } from "../traffic/kinds.js";
import { counted } from "../util/format.js";
import { sayWarning } from "./terminal.js";

/** Draws recorded exchanges into `output`. `notes` says what a person should know of the draw. */
export async function sampleStore(file: string, flags: DrawOptions & { output: string }) {
  const { output, join = [] } = flags;
  const drawn = await drawExchanges(file, { ...flags, onNotice: sayWarning }, output);
  const { rows, from, kinds, dates, kept, joined, needsVerdicts } = drawn;
  const columns = [...new Set(rows.flatMap((row) => Object.keys(row)))];
  const name = needsVerdicts ? "correct" : "expected";
  const label = findColumn({ name: output, columns }, undefined, [name]) ?? name;
  await writeSample(output, rows, label, [file, ...join]);
  const notes = [
    `They were drawn from the exchanges of ${dates.first} to ${dates.last}.`,
    kinds.length > 1
      ? `They are of ${counted(kinds.length, "kind")}, and each needs a profile of its own. Choose one with ${option("kind")}, here or for tune:`
      : "They are all of one kind:",
    kindsText(kinds),
    kept > 0 && "The draw kept to the span of the earlier one. For newer exchanges, give -o another name.",
    join.length > 0 && `${counted(joined, "row")} got a label of your own.`,
  ];
  return {
    rows: rows.length,
    from,
    kept,
    label,
    notes: notes.filter((note) => note !== false),
    more: { kinds, dates, joined },
  };
}
