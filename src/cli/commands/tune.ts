import { statSync } from "node:fs";
import { HowsureError, inputError, option } from "../../core/errors.js";
import { counted, percent } from "../../core/format.js";
import { type Input, openInput } from "../../files/input.js";
import { writingTo } from "../../files/output-file.js";
import { hasAnswers, openScoreOutput } from "../../files/score-output.js";
import { isScored } from "../../files/scored.js";
import { tuneReviewed, whyUncertifiable } from "../../jobs/reviewed.js";
import { succeeded } from "../../jobs/run-labelled.js";
import type { Setup } from "../../records/setup.js";
import { alignedText, briefMetrics } from "../../report/tables.js";
import type { Tuned } from "../../tuning/fit-profile.js";
import type { SearchName } from "../../tuning/searches.js";
import type { CheckedStop } from "../../tuning/stop-rule.js";
import { planTune, type TunePlan, tune, tuneScores } from "../../tuning/tune.js";
import type { LabelledFlags } from "../flags.js";
import { openModels } from "../open-models.js";
import type { ScoreOutput } from "../read-reviewed.js";
import { flagsToKeep, gradeScoreOutput, readScoreOutput, selectionWarnings } from "../read-reviewed.js";
import { readRows } from "../read-rows.js";
import { type AskingFlags, inputFiles, readSettings } from "../settings.js";
import { costText, Tally } from "../tally.js";
import { plain, print, printJson, say, sayWarnings } from "../terminal.js";
import { list } from "../values.js";

interface TuneFlags extends AskingFlags, LabelledFlags {
  output?: string;
  maxError?: number;
  certainty?: number;
  answerSets?: number;
  search?: SearchName;
  dryRun?: boolean;
  json?: boolean;
}

/** The other warnings are about single rows, and are shown as those are asked. */
const ABOUT_THE_BOUND =
  "selected-rows repeated-rows grouped-rows shared-passages blank-labels failed-rows partial-labels".split(" ");

export async function run(file: string, flags: TuneFlags): Promise<void> {
  const source = statSync(file, { throwIfNoEntry: false })?.isDirectory() ? file : await openInput(file);
  const scores = await scoresIn(source, flags);
  const selected = selectionWarnings(scores?.cells ?? []);
  async function work() {
    const made = (scores && (await tuneTable(source as Input, scores, flags))) ?? (await tuneMethod(source, flags));
    return made && { ...made, warnings: [...selected, ...made.warnings] };
  }
  const tuned =
    flags.output === undefined || flags.dryRun
      ? await work()
      : await writingTo(flags.output, [file, ...inputFiles({ ...flags, profile: undefined })], async (output) => {
          const made = await work();
          await output.write(`${JSON.stringify(made?.profile, null, 2)}\n`);
          return made;
        });
  if (!tuned) return;
  sayWarnings(tuned.warnings.filter(({ code }) => ABOUT_THE_BOUND.includes(code)));
  if (!flags.dryRun)
    say(flags.output ? `Saved the profile to ${flags.output}.` : "The profile was not saved. Give -o to save it.");
  if (flags.json) printJson(tuned);
  else print(plain(tunedText(tuned)));
  if (tuned.failedRows > 0) process.exitCode = 1;
}

/** Rows that have their scores already are calibrated and certified with no call. Undefined if they must be asked. */
async function tuneTable(input: Input, output: ScoreOutput, flags: TuneFlags): Promise<Tuned | undefined> {
  const { table, setup } = output;
  const reason = setup && reasonToAskAgain(setup, flags);
  if (reason) say(`${table.name} holds scores, but ${reason}, so its rows are asked again.`);
  if (reason || (!setup && !isScored(table))) return undefined;
  if (flags.search || flags.answerSets || flags.stopEarly)
    throw inputError(
      `${table.name} holds scores already, so there is nothing to search and no choices to make sets of.`,
    );
  const graded = await gradeScoreOutput(input, output, setup?.task ?? null, flags);
  if (setup) return tuneReviewed(graded, setup, flags);
  const failed = graded.outcomes
    .filter((outcome) => !succeeded(outcome))
    .map(() => ({ confidence: 1, correct: false }));
  const tuned = tuneScores([...graded.outcomes.filter(succeeded), ...failed], flags);
  return { ...tuned, failedRows: failed.length, warnings: graded.warnings };
}

function reasonToAskAgain(setup: Setup, flags: TuneFlags): string | undefined {
  const needsCalls = (["search", "answerSets", "stopEarly", "escalate"] as const).find((name) => flags[name]);
  if (needsCalls) return `${option(needsCalls)} needs more than those`;
  const [other] =
    Object.entries(flagsToKeep(flags).flags ?? {}).find(([name, print]) => setup.flags?.[name] !== print) ?? [];
  const isOtherMethod =
    flags.method !== undefined && (flags.method !== setup.method.name || whyUncertifiable(setup) !== undefined);
  return other || isOtherMethod ? `they were made with another ${option(other ?? "method")}` : undefined;
}

/** The file as a table of scores, if it is one. Any fault in another kind of file is reported when it is read as questions. */
async function scoresIn(source: Input | string, flags: TuneFlags): Promise<ScoreOutput | undefined> {
  if (typeof source === "string") return undefined;
  const table = await openScoreOutput(source, flags).catch((error) => {
    if (!(error instanceof HowsureError)) throw error;
  });
  const hasResults =
    table && (hasAnswers(table) || isScored(table) || table.columns.some((column) => /decision$/i.test(column)));
  return hasResults ? readScoreOutput(table, flags) : undefined;
}

async function tuneMethod(source: Input | string, flags: TuneFlags): Promise<Tuned | undefined> {
  const settings = await readSettings({ ...flags, stopEarly: false }, await openModels(flags));
  const rows = await readRows(source, flags, settings);
  const { maxError, certainty, answerSets, search, limit, runs, grade, maxCalls, stopEarly } = flags;
  const names = list(flags.method ?? "");
  const choosing = names.length > 1 && { methods: names, method: { ...settings.method, name: undefined } };
  const options = {
    ...settings,
    ...choosing,
    groupBy: flags.groupBy && "group",
    maxError,
    certainty,
    answerSets,
    search,
    limit,
    runs,
    grade,
    maxCalls,
    stopEarly,
  };
  if (flags.dryRun) {
    const plan = await planTune(rows, options);
    if (flags.json) printJson(plan);
    else print(planText(plan, maxError));
    return undefined;
  }
  const tally = new Tally("Tuning", 0, "call");
  const onPlan = (plan: TunePlan) => {
    say(planText(plan, maxError));
    if (plan.calls > (maxCalls ?? Infinity))
      say(`warning: That is more than --max-calls ${maxCalls}, so it may stop before it has a profile.`);
    tally.total = plan.calls;
  };
  const tuned = await tune(rows, { ...options, onPlan, onRow: (event) => tally.add(event) });
  say(`Asked ${tally.summary()}`);
  return tuned;
}

function planText({ methods, searchRows, testRows, calls, cost, fewestRows }: TunePlan, maxError = 0): string {
  const steps = [
    searchRows > 0 && `search ${methods.join("; ")} on ${counted(searchRows, "row")}`,
    testRows > 0 && `test ${searchRows > 0 ? "the best" : methods[0]} on ${counted(testRows, "row")}`,
  ];
  const plan = `Plan: ${steps.filter(Boolean).join(", then ")}. That takes about ${counted(calls, "call")}, less any that are cached.${cost === 0 ? "" : ` ${costText(cost)}`}`;
  if (fewestRows === undefined) return plan;
  const verdict = testRows < fewestRows ? "so these rows can't certify it" : "so these rows could";
  return `${plan}\nCertifying ${percent(maxError, 3)} takes at least ${counted(fewestRows, "accepted test row")} with no error, ${verdict}.`;
}

function tunedText({ profile, search, stop, metrics, fields = {}, escalated, sentence }: Tuned): string {
  const trials = search?.trials
    .toSorted((a, b) => b.rows - a.rows || (a.score - b.score) * (search.criterion === "ambiguity" ? -1 : 1))
    .slice(0, 10);
  const { method, calibrator, answerSet } = profile;
  const facts = [
    method && `Method: ${method.name}${method.read === "stated" ? ", read by stated confidence" : ""}.`,
    escalated !== undefined &&
      `The dearer model is asked on ${percent(escalated)} of the rows. The figures below are for both together.`,
    stop !== undefined && stopText(stop),
    metrics && `Test rows, raw score: ${briefMetrics(metrics)}.`,
    metrics && `Calibrator: ${calibrator?.kind ?? "none, since neither helped"}.`,
    answerSet &&
      `Answer sets hold the right choice at least ${percent(answerSet.rate, 2)} of the time${answerSet.minProbability === 0 ? ", but only by ruling nothing out" : ""}.`,
  ];
  const byField = Object.entries(fields)
    .filter(() => profile.guarantee)
    .map(([kind, finding]) => `${kind}: ${finding.sentence}`);
  return [
    trials &&
      alignedText([
        ["tried", search?.criterion ?? "", "rows"],
        ...trials.map(({ name, score, rows }) => [name, score.toFixed(4), String(rows)]),
      ]),
    facts.filter(Boolean).join("\n"),
    byField.join("\n"),
    byField.length > 0 ? `Whole documents: ${sentence}` : sentence,
  ]
    .filter(Boolean)
    .join("\n\n");
}

function stopText(stop: CheckedStop | null): string {
  if (!stop) return "Early stop: none, since the search rows showed no rule that saves a call and keeps the quality.";
  const { rule, readings, allReadings } = stop;
  return `Early stop: at ${percent(rule.confidence)} or more after ${counted(rule.after, "reading")}. On the search rows that took ${readings.toFixed(1)} readings in place of ${allReadings.toFixed(1)}.`;
}
