import { resolve } from "node:path";
import { inputError } from "../../core/errors.js";
import { counted } from "../../core/format.js";
import type { Result } from "../../core/result.js";
import type { ColumnOptions } from "../../files/items.js";
import { openQuestions } from "../../files/items.js";
import { type Output, openOutput } from "../../files/output-file.js";
import { type ResultFormat, resultFormat } from "../../files/result-lines.js";
import type { Row } from "../../files/row.js";
import { type RatedRow, rateRows } from "../../jobs/score.js";
import { watchDrift } from "../../profiles/drift.js";
import type { Profile } from "../../profiles/format.js";
import { withRow } from "../../questions/row.js";
import type { Rated } from "../../records/record.js";
import { traceWriter } from "../../records/trace-writer.js";
import { flagsToKeep } from "../kept-flags.js";
import { openSettings } from "../open-settings.js";
import { type AskingFlags, fileOptions, inputFiles, withFlags } from "../settings.js";
import { Tally } from "../tally.js";
import { print, printJson, say } from "../terminal.js";

interface ScoreFlags extends AskingFlags, ColumnOptions {
  output?: string;
  dryRun?: boolean;
  queue?: string;
  json?: boolean;
}

type Scored = AsyncIterable<RatedRow<Row>>;

export async function run(file: string, flags: ScoreFlags): Promise<void> {
  if (flags.queue && (flags.maxCalls ?? flags.maxCost ?? flags.price) !== undefined)
    throw inputError(
      "With --queue the workers make the calls. Give --max-calls, --max-cost and --price to each of them.",
    );
  const settings = await openSettings(flags.queue ? { ...flags, keyless: true, cache: false } : flags);
  const reading = fileOptions(settings);
  const table = await openQuestions(file, { ...flags, ...reading });
  await table.noteUnused();
  const { scale, profile } = settings;
  const format = resultFormat(flags.output, table.columns, {
    fields: Boolean(reading.documents || reading.multiple),
    claims: Boolean(reading.claims),
    mean: Boolean(scale ?? profile?.task?.scale),
    answerSet: Boolean(profile?.answerSet),
  });
  const questionOf = (row: Row) => {
    const item = table.itemOf(row);
    return item instanceof Error ? item : withFlags(item.input, settings);
  };
  if (flags.dryRun) return estimate(rateRows(table.rows(), settings, questionOf), table.count, flags);

  // The trace names the columns that were guessed, so that tune and audit read the rows alike, with no file at hand.
  const kept = { ...flags, attachColumn: table.attachColumn, answerColumn: flags.answerColumn ?? table.answerColumn };
  const write = async (scored: Scored) =>
    writeAll(scored, await openOutput(flags.output, [file, ...inputFiles(flags)]), format, table.count, kept, profile);
  if (!flags.queue) return write(rateRows(table.rows(), settings, questionOf));

  const { openQueue, QUEUE_WIDTH, QUEUE_WIDTH_WITH_FILES } = await import("../../jobs/queue/producer.js");
  const onNoWorkers = (name: string) =>
    say(`No worker for ${name} is connected. Start one with "howsure worker" and the same --queue and --model.`);
  const queue = await openQueue(settings, { url: flags.queue, run: resolve(flags.output ?? file), onNoWorkers });
  const concurrency = settings.attach || table.attachColumn ? QUEUE_WIDTH_WITH_FILES : QUEUE_WIDTH;
  let finished = false;
  try {
    await write(
      rateRows(table.rows(), { ...settings, concurrency }, questionOf, async (row, extras) => {
        const question = withRow(settings, row);
        const { setup, readings, ...result } = (await queue.ask({ ...settings, ...question, ...extras })) as Result &
          Rated;
        return { question, result, setup, readings };
      }),
    );
    finished = true;
  } finally {
    await queue.close(finished);
  }
}

async function estimate(scored: Scored, rows: number, { json }: ScoreFlags): Promise<void> {
  const tally = new Tally("Estimating", rows);
  for await (const done of scored)
    tally.add({ place: done.row.place, ...("error" in done ? { error: done.error } : { usage: done.result.usage }) });
  if (json) printJson(tally.figures());
  else print(tally.estimate());
}

async function writeAll(
  scored: Scored,
  output: Output,
  format: ResultFormat,
  rows: number,
  flags: ScoreFlags,
  profile: Profile | undefined,
): Promise<void> {
  const [traceOf, drift] = [traceWriter(flagsToKeep(flags)), watchDrift(profile)];
  const tally = new Tally("Scoring", rows);
  try {
    await output.write(format.header);
    for await (const done of scored) {
      const { row } = done;
      await output.write(
        format.line(row, { ...done, trace: traceOf("error" in done ? undefined : done.record, row.values) }),
      );
      if ("error" in done) tally.add({ place: row.place, error: done.error });
      else
        tally.add({
          place: row.place,
          usage: done.result.usage,
          warnings: done.result.warnings.concat(drift(done.result) ?? []),
        });
    }
    await output.commit();
  } catch (error) {
    const partial = await output.abandon(tally.done > 0);
    const resume = flags.cache ? " The replies so far are cached: the same command resumes." : "";
    if (tally.done > 0)
      say(
        `Stopped after ${tally.summary()}${partial ? ` The first ${counted(tally.done, "row is", "rows are")} in ${partial}.` : ""}${resume}`,
      );
    throw error;
  }
  say(`Scored ${tally.summary()}`);
  if (flags.json && flags.output) printJson(tally.figures());
  if (tally.failed > 0) process.exitCode = 1;
}
