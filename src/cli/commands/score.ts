import { resolve } from "node:path";
import { inputError } from "../../core/errors.js";
import type { Result } from "../../core/result.js";
import { type ColumnOptions, openQuestions } from "../../files/items.js";
import { type RatedRow, rateRows } from "../../jobs/rate-rows.js";
import { comparesRows, withSimilarRows } from "../../jobs/similar.js";
import { WeakestField } from "../../pool/weakest-field.js";
import { watchDrift } from "../../profiles/drift.js";
import type { Profile } from "../../profiles/format.js";
import type { Setup } from "../../records/setup.js";
import { traceWriter } from "../../records/trace-writer.js";
import { originOf } from "../../steps/kept-settings.js";
import { fileOptions, withShared } from "../../steps/read-rows.js";
import { type ResultFormat, resultFormat } from "../../tables/result-lines.js";
import type { Row } from "../../tables/row.js";
import { openTableWriter, type TableWriter } from "../../tables/write-table.js";
import { counted } from "../../util/format.js";
import type { JobFlags } from "../flags.js";
import { openSettings } from "../open-settings.js";
import { type AskingFlags, inputFiles } from "../settings.js";
import { held, readingProgress, strengthText } from "../similar.js";
import { Tally } from "../tally.js";
import { printJson, say, sayWarning, sayWarnings } from "../terminal.js";

type ScoreFlags = AskingFlags & ColumnOptions & JobFlags & { queue?: string };

type Scored = AsyncIterable<RatedRow<Row>>;

export async function run(file: string, flags: ScoreFlags): Promise<void> {
  if (flags.queue && (flags.maxCalls ?? flags.maxCost ?? flags.price) !== undefined)
    throw inputError(
      "With --queue the workers make the calls. Give --max-calls, --max-cost and --price to each of them.",
    );
  const settings = await openSettings(flags.queue ? { ...flags, keyless: true, cache: false } : flags);
  const reading = fileOptions(settings);
  const table = await openQuestions(file, { ...flags, ...reading, onNotice: sayWarning });
  const unused = await table.noteUnused();
  const isUnasked = !settings.model;
  if (isUnasked && flags.answerColumn === undefined)
    throw inputError("The profile is for answers that another tool gave. Name their column with --answer-column.");
  const confidence = isUnasked && !flags.confidenceColumn && unused.find((name) => /^confidence$/i.test(name));
  if (confidence) sayWarning(`The column "${confidence}" is not used. To use it, give --confidence-column.`);
  const { scale, profile } = settings;
  const format = resultFormat(flags.output, table.columns, {
    fields: Boolean(reading.documents || reading.multiple),
    claims: Boolean(reading.claims),
    mean: Boolean(scale ?? profile?.task?.scale),
    answerSet: Boolean(profile?.answerSet),
    documents: reading.documents,
    escalates: settings.escalate !== undefined,
  });
  const questionOf = (row: Row) => {
    const item = table.itemOf(row);
    return item instanceof Error ? item : withShared(item.input, settings);
  };
  if (flags.dryRun) return estimate(rateRows(table.rows(), settings, questionOf), table.count, flags);

  // The trace names the columns that were guessed, so that tune and audit read the rows alike, with no file at hand.
  const kept = { ...flags, attachColumn: table.attachColumn, answerColumn: flags.answerColumn ?? table.answerColumn };
  const inputs = [file, ...inputFiles(flags)];
  const output = await openTableWriter(flags.output, { ...format, from: table, inputs });
  const compared = (scored: Scored) =>
    comparesRows(settings) ? withSimilarRows(held(scored, table.count), { ...settings, ...readingProgress() }) : scored;
  const write = (scored: Scored) =>
    writeAll(compared(scored), output, format, table.count, flags, profile, originOf(settings, kept));
  if (!flags.queue) return write(rateRows(table.rows(), settings, questionOf));

  const { openQueue, QUEUE_WIDTH, QUEUE_WIDTH_WITH_FILES } = await import("../../jobs/queue/producer.js");
  const onNoWorkers = (name: string) =>
    say(`No worker for ${name} is connected. Start one with "howsure worker" and the same --queue and --model.`);
  const queue = await openQueue(settings, { url: flags.queue, run: resolve(flags.output ?? file), onNoWorkers });
  const concurrency = settings.attach || table.attachColumn ? QUEUE_WIDTH_WITH_FILES : QUEUE_WIDTH;
  let finished = false;
  try {
    await write(rateRows(table.rows(), { ...settings, concurrency }, questionOf, queue.rate));
    finished = true;
  } finally {
    await queue.close(finished);
  }
}

async function estimate(scored: Scored, rows: number, { json }: ScoreFlags): Promise<void> {
  const tally = new Tally("Estimating", rows);
  for await (const done of scored)
    tally.add({ place: done.row.place, ...("error" in done ? { error: done.error } : { usage: done.result.usage }) });
  tally.printEstimate(json);
}

async function writeAll(
  scored: Scored,
  output: TableWriter,
  format: ResultFormat,
  rows: number,
  flags: ScoreFlags,
  profile: Profile | undefined,
  origin: Partial<Setup>,
): Promise<void> {
  const [traceOf, drift] = [traceWriter(origin), watchDrift(profile)];
  const [tally, weakest] = [new Tally("Scoring", rows), new WeakestField()];
  let last: Result | undefined;
  try {
    for await (const done of scored) {
      const { row } = done;
      if ("result" in done) {
        last = done.result;
        weakest.add(last);
      }
      const trace = traceOf("error" in done ? undefined : done.record, row.values);
      await output.write(format.valuesOf(row, { ...done, trace }), row.source);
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
  sayWarnings(weakest.warnings());
  const strength = last?.similar?.strength;
  if (strength !== undefined && !profile) say(strengthText(strength));
  if (strength !== undefined && last?.scale === "rank")
    say(
      'These scores only rank: read the lowest first. For probabilities and a certified threshold, label some rows with "howsure sample", and then run "howsure tune".',
    );
  if (flags.json && flags.output) printJson({ ...tally.figures(), similar: last?.similar && { strength } });
  if (tally.failed > 0) process.exitCode = 1;
}
