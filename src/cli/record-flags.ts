import type { Command } from "commander";
import { toMoment } from "../records/selection.js";
import { decimal, parsedBy, repeated } from "./values.js";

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

export const moment = parsedBy(toMoment);
