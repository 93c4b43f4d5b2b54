import { type Command, InvalidArgumentError } from "commander";
import type { Moment } from "../records/selection.js";
import { age, decimal, repeated } from "./values.js";

// The flags that write a store of exchanges, and those that read one.

export function recordFlags(command: Command): Command {
  return command
    .option("--record <file>", "keep each rated exchange in this store, for sample, review, tune and audit")
    .option("--record-days <count>", "delete what is older (default: as last set, or 30)", decimal)
    .option("--record-megabytes <size>", "delete the oldest past this size (default: as last set, or 1000)", decimal);
}

export function storeFlags(command: Command, { joins = true } = {}): Command {
  command
    .optionsGroup("File:")
    .option(
      "--since <time>",
      "only recorded exchanges from this time on: an age such as 7d, or a date or time in UTC",
      moment,
    )
    .option("--until <time>", "only those before this time", moment)
    .option("--kind <name>", "only those of one route, model and prompt, as sample lists them");
  return joins
    ? command.option("--join <file>", "labels by the result's id; repeat it for each file", repeated)
    : command;
}

export function moment(text: string): Moment {
  if (/^[\d. ]+[smhdw]$/.test(text)) return { text, time: Date.now() - age(text) };
  const [, day, clock = "00:00", zone = "Z"] =
    /^(\d{4}-\d\d-\d\d)(?:[T ]([\d:.]+)(Z|[+-]\d\d:\d\d)?)?$/.exec(text) ?? [];
  const time = day ? Date.parse(`${day}T${clock}${zone}`) : Number.NaN;
  // JavaScript takes the 30th of February for a day in March.
  if (Number.isNaN(time) || !new Date(String(day)).toISOString().startsWith(String(day)))
    throw new InvalidArgumentError("Give an age such as 7d or 12h, a date such as 2026-03-01, or 2026-03-01T14:30.");
  return { text, time };
}
