import { basename } from "node:path";
import { inputError } from "../../core/errors.js";
import { writeRun } from "../../files/stored.js";
import { evaluate } from "../../jobs/evaluate.js";
import { WEAKEST_FIELD } from "../../pool/weakest-field.js";
import { readRows } from "../../steps/read-rows.js";
import { writingTo } from "../../tables/output-file.js";
import type { JobFlags, LabelledFlags } from "../flags.js";
import { openSettings } from "../open-settings.js";
import { type AskingFlags, inputFiles } from "../settings.js";
import { type ReportFlags, showReport } from "../show-report.js";
import { strengthText } from "../similar.js";
import { Tally } from "../tally.js";
import { NOTICES, say, sayWarning, sayWarnings } from "../terminal.js";
import { list } from "../values.js";

type EvalFlags = AskingFlags & LabelledFlags & ReportFlags & JobFlags;

export async function run(file: string, flags: EvalFlags): Promise<void> {
  const settings = await openSettings(flags);
  if (flags.minCoverage !== undefined && settings.threshold === undefined && !settings.profile?.guarantee)
    throw inputError("--min-coverage is about the share that passes, so it needs --threshold or a --profile with one.");
  const rows = await readRows(file, { ...flags, ...NOTICES }, settings);
  const methods =
    flags.method === undefined ? [settings.method] : list(flags.method).map((name) => ({ ...settings.method, name }));
  const { limit, runs = 1, grade } = flags;
  const tally = new Tally("Evaluating", Math.min(rows.length, limit ?? Infinity) * methods.length * runs);
  const options = { ...settings, methods, limit, runs, grade };

  if (flags.dryRun) {
    await evaluate(rows, { ...options, grade: undefined, onRow: ({ usage, error }) => tally.add({ usage, error }) });
    return tally.printEstimate(flags.json);
  }

  const page = flags.output?.match(/\.html?$/i) ? flags.output : undefined;
  const path =
    flags.output?.replace(/\.html?$/i, ".run.json") ??
    `howsure-run-${new Date().toISOString().replace(/\D/g, "").slice(0, 14)}.json`;
  const inputs = [file, ...inputFiles(flags)];
  const saved = await writingTo(path, inputs, async (output) => {
    const run = {
      ...(await evaluate(rows, { ...options, onRow: (event) => tally.add(event) })),
      source: basename(file),
    };
    await writeRun(output, run);
    return run;
  });
  const turns = tally.done / saved.rows.length;
  const each = turns > 1 ? ` Each row counts ${turns} times there, once for each method and run.` : "";
  say(`Evaluated ${tally.summary()}${each} Saved the run to ${path}.`);
  const strength = saved.methods[0]?.similar;
  if (strength !== undefined) say(strengthText(strength));
  sayWarnings(saved.warnings?.filter(({ code }) => [WEAKEST_FIELD, "no-embeddings"].includes(code)) ?? []);
  if (flags.redact) sayWarning(`Only the page is redacted. ${path} holds every question, reply and answer.`);
  if (tally.failed > 0) process.exitCode = 1;
  await showReport(saved, flags, page, inputs);
  if (methods.length > 1) {
    const why = "Certifying the winner on the rows that chose it is too hopeful.";
    say(
      `${why} "howsure tune --method ${list(flags.method ?? "").join(",")} --max-error ..." chooses and certifies on separate rows.`,
    );
  }
}
