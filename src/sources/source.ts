// Tables and the store of traffic are the two sources of records. The steps that follow take either.

import { Readable } from "node:stream";
import type { LabelledOptions } from "../files/labelled.js";
import type { Profile } from "../profiles/format.js";
import { asTableRows } from "../records/labelled-rows.js";
import type { RowRecord } from "../records/record.js";
import { type Moment, toMoment } from "../records/selection.js";
import { type Input, openInput } from "../tables/input.js";
import { isStoreFile } from "../traffic/store-file.js";
import type { DrawRequest, Population } from "./draw-sample.js";
import { coveredBy, type ExchangeRecord } from "./exchange-records.js";
import { storePopulation } from "./exchange-sample.js";
import { readExchanges } from "./labelled-exchanges.js";
import { tablePopulation } from "./sample-file.js";
import { readRecords } from "./score-output.js";

/** A path, or a table's rows, such as those that `sample` or `review` returned. */
export type SourceInput = string | readonly object[];

export interface SourceOptions extends Omit<LabelledOptions, "since" | "until"> {
  /** Only recorded exchanges from this time on: a date, or text such as "7d" or "2026-03-01T14:30", in UTC. */
  since?: string | Date | Moment;
  until?: string | Date | Moment;
  /** Tables of labels for recorded exchanges, by the result's id. A sample among them brings its draw. */
  join?: string[];
}

export interface Source {
  input: Input;
  /** The options, as the readers of tables take them. */
  reading: LabelledOptions & Pick<SourceOptions, "join">;
  /** The exchanges that have a label or were drawn. Undefined if it holds no traffic. */
  exchanges(): Promise<ExchangeRecord[] | undefined>;
  /** The records that a profile answers for, with their labels. */
  recordsFor(profile: Profile): Promise<RowRecord[]>;
  population(request: DrawRequest): Promise<Population>;
}

export async function openSource(given: SourceInput, options: SourceOptions): Promise<Source> {
  const input = typeof given === "string" ? await openInput(given) : inputOf(given);
  const reading = readingOf(options);
  return {
    input,
    reading,
    exchanges: () => readExchanges(input, reading),
    async recordsFor(profile) {
      const exchanges = await readExchanges(input, reading);
      return exchanges
        ? coveredBy(profile, exchanges, reading)
        : readRecords(input, { ...reading, task: profile.task });
    },
    population: (request) => (isStoreFile(input.name) ? storePopulation : tablePopulation)(input, request, reading),
  };
}

export function readingOf({ since, until, ...rest }: SourceOptions): Source["reading"] {
  const [from, to] = [since, until].map((moment) => (moment === undefined ? undefined : toMoment(moment)));
  return { ...rest, since: from, until: to };
}

function inputOf(rows: readonly object[]): Input {
  const lines = asTableRows(rows).map((row) => Buffer.from(`${JSON.stringify(row)}\n`));
  return { name: "rows.jsonl", bytes: () => Readable.from(lines) };
}
