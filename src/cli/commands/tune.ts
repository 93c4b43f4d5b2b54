import { statSync } from "node:fs";
import { HowsureError, inputError, option } from "../../core/errors.js";
import type { LabelledRow } from "../../core/labelled.js";
import { UNASKED } from "../../core/result.js";
import { isScored } from "../../files/scored.js";
import { rowsThatCount } from "../../records/draw.js";
import type { RowRecord } from "../../records/record.js";
import { type Setup, setupOfAll } from "../../records/setup.js";
import { alignedText, briefMetrics } from "../../report/tables.js";
import { readExchanges } from "../../sources/labelled-exchanges.js";
import { hasAnswers, openScoreOutput, readResults, withQuestions } from "../../sources/score-output.js";
import { type Input, openInput } from "../../tables/input.js";
import { writingTo } from "../../tables/output-file.js";
import type { Table } from "../../tables/table.js";
import { type Comparison, comparisonTable } from "../../tuning/compare-replay.js";
import type { Tuned } from "../../tuning/fit-profile.js";
import { tuneRecords, whyUncertifiable } from "../../tuning/from-records.js";
import type { SearchName } from "../../tuning/searches.js";
import type { CheckedStop } from "../../tuning/stop-rule.js";
import { checkWhoAnswered, planTune, type TunePlan, tune } from "../../tuning/tune.js";
import { counted, percent } from "../../util/format.js";
import { continuing, flagsToKeep, leavesScores } from "../kept-flags.js";
import { openSettings } from "../open-settings.js";
import { readRows } from "../read-rows.js";
import { inputFiles } from "../settings.js";
import { strengthText } from "../similar.js";
import { readSystem, slotsText } from "../system-prompt.js";
import { costText, Tally } from "../tally.js";
import { plain, print, printJson, say, sayWarning, sayWarnings } from "../terminal.js";
import { type ExchangeFlags, tuneExchanges } from "../tune-exchanges.js";
import { list } from "../values.js";

interface TuneFlags extends ExchangeFlags {
  answerSets?: number;
  search?: SearchName;
}

/** The other warnings are about single rows, and are shown as those are asked. */
const ABOUT_THE_BOUND =
  `selected-rows repeated-rows grouped-rows shared-passages blank-labels failed-rows partial-labels
  changed-answers varied-prompts weakest-field undrawn-rows no-embeddings similar-says-nothing`.split(/\s+/);

export async function run(file: string, flags: TuneFlags): Promise<void> {
  const source = statSync(file, { throwIfNoEntry: false })?.isDirectory() ? file : await openInput(file);
  const tuned =
    flags.output === undefined || flags.dryRun
      ? await tuneFile(source, flags)
      : await writingTo(
          flags.output,
          [file, ...(flags.join ?? []), ...inputFiles({ ...flags, profile: undefined })],
          async (output) => {
            const made = await tuneFile(source, flags);
            await output.write(`${JSON.stringify(made?.profile, null, 2)}\n`);
            return made;
          },
        );
  if (!tuned) return;
  sayWarnings(tuned.warnings.filter(({ code }) => ABOUT_THE_BOUND.includes(code)));
  if (!flags.dryRun)
    say(flags.output ? `Saved the profile to ${flags.output}.` : "The profile was not saved. Give -o to save it.");
  if (flags.json) printJson(tuned);
  else print(plain(tunedText(tuned)));
  if (tuned.failedRows > 0) process.exitCode = 1;
}

/** Rows that have their scores already are calibrated and certified with no call, unless the flags ask for other scores. */
async function tuneFile(source: Input | string, flags: TuneFlags): Promise<Tuned | undefined> {
  const exchanges = typeof source !== "string" && (await readExchanges(source, { ...flags, onNotice: sayWarning }));
  if (exchanges) return tuneExchanges(source.name, exchanges, flags);
  const table = await tableOfResults(source, flags);
  if (!table) return tuneMethod(source, flags, []);
  const results = await readResults(table, flags);
  const setup = setupOfAll(results);
  const system = await readSystem(flags.system);
  const reason = setup && reasonToAskAgain(setup, flags, system);
  if (reason) say(`${table.name} holds scores, but ${reason}, so its rows are asked again.`);
  if (reason || (!setup && (flags.similar || !isScored(table))))
    return tuneMethod(source, { ...setup?.columns, ...flags }, results);
  if (flags.search || flags.answerSets || flags.stopEarly)
    throw inputError(
      `${table.name} holds scores already, so there is nothing to search and no choices to make sets of.`,
    );
  const records = await withQuestions(results, { input: source as Input, table }, flags);
  return tuneRecords(records, { ...flags, system, grouped: flags.groupBy !== undefined });
}

function reasonToAskAgain(setup: Setup, flags: TuneFlags, system?: string): string | undefined {
  const needsCalls = (["search", "answerSets", "stopEarly", "escalate"] as const).find((name) => flags[name]);
  if (needsCalls) return `${option(needsCalls)} needs more than those`;
  const [other] =
    Object.entries(flagsToKeep(flags).flags ?? {}).find(
      ([name, print]) => setup.flags?.[name] !== print && !leavesScores(name, { fields: flags.fields, system }, setup),
    ) ?? [];
  const isOtherMethod =
    flags.method !== undefined && (flags.method !== setup.method.name || whyUncertifiable(setup) !== undefined);
  return other || isOtherMethod ? `they were made with another ${option(other ?? "method")}` : undefined;
}

/** The file as a table that was scored or drawn, if it is one. Any fault in another kind is reported when it is read as questions. */
async function tableOfResults(source: Input | string, flags: TuneFlags): Promise<Table | undefined> {
  if (typeof source === "string") return undefined;
  const table = await openScoreOutput(source, flags).catch((error) => {
    if (!(error instanceof HowsureError)) throw error;
  });
  return table && (hasAnswers(table) || isScored(table) || table.columns.includes("howsure_trace")) ? table : undefined;
}

/** Asks the rows. `earlier` says how they were drawn and scored before, if they were. */
async function tuneMethod(source: Input | string, flags: TuneFlags, earlier: RowRecord[]): Promise<Tuned | undefined> {
  const setup = setupOfAll(earlier);
  const given = await openSettings(
    {
      ...flags,
      stopEarly: false,
      claims: flags.claims ?? setup?.method.claims,
      similar: flags.similar ?? setup?.similar,
    },
    setup?.pins,
  );
  const settings = setup ? continuing(given, setup) : given;
  const rows = drawnRows(await readRows(source, flags, settings), earlier);
  checkWhoAnswered(rows, setup?.pins, settings.model?.id);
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

/** The rows of a sample up to its last label. One that was skipped before that is then refused, as any row without a label is. */
function drawnRows(rows: LabelledRow[], earlier: RowRecord[]): LabelledRow[] {
  if (!earlier.some(({ draw }) => draw)) return rows;
  const records = earlier.map((record, index) => ({ ...record, label: rows[index]?.expected ? {} : undefined }));
  const places = new Set(rowsThatCount(records).records.map(({ place }) => place));
  return rows.filter(({ place }) => places.has(place));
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

function tunedText(tuned: Tuned & { comparison?: Comparison }): string {
  const { profile, search, stop, metrics, fields = {}, escalated, ranking, sentence, comparison } = tuned;
  const trials = search?.trials
    .toSorted((a, b) => b.rows - a.rows || (a.score - b.score) * (search.criterion === "ambiguity" ? -1 : 1))
    .slice(0, 10);
  const { method, calibrator, answerSet } = profile;
  const facts = [
    method &&
      profile.pins?.model !== UNASKED &&
      `Method: ${method.name}${method.read === "stated" ? ", read by stated confidence" : ""}.`,
    escalated !== undefined &&
      `The dearer model is asked on ${percent(escalated)} of the rows. The figures below are for both together.`,
    profile.task?.fields && `Fields that count: ${profile.task.fields.join(", ")}.`,
    profile.task?.slots && slotsText(profile.task.slots),
    stop !== undefined && stopText(stop),
    ranking && rankingText(profile, ranking),
    metrics && `Test rows, raw score: ${briefMetrics(metrics)}.`,
    metrics && `Calibrator: ${calibrator?.kind ?? "none, since neither helped"}.`,
    answerSet &&
      `Answer sets hold the right choice at least ${percent(answerSet.rate, 2)} of the time${answerSet.minProbability === 0 ? ", but only by ruling nothing out" : ""}.`,
  ];
  const byField = Object.entries(fields)
    .filter(() => profile.guarantee)
    .map(([kind, finding]) => `${kind}: ${finding.sentence}`);
  return [
    comparison && comparisonText(comparison),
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

function comparisonText(comparison: Comparison): string {
  const { fixed, broken, unjudged } = comparison;
  const unknown = ` No label speaks of ${counted(unjudged, "new reply", "new replies")}, so those count as wrong. To label them, add ${option("replayed")} FILE, and then tune that file.`;
  return `${alignedText(comparisonTable(comparison))}\n${counted(fixed, "row")} became right, and ${broken} wrong.${unjudged > 0 ? unknown : ""}`;
}

function stopText(stop: CheckedStop | null): string {
  if (!stop) return "Early stop: none, since the search rows showed no rule that saves a call and keeps the quality.";
  const { rule, readings, allReadings } = stop;
  return `Early stop: at ${percent(rule.confidence)} or more after ${counted(rule.after, "reading")}. On the search rows that took ${readings.toFixed(1)} readings in place of ${allReadings.toFixed(1)}.`;
}

function rankingText({ similar, weights }: Tuned["profile"], { learnedFrom, setAside }: NonNullable<Tuned["ranking"]>) {
  return [
    similar && `${strengthText(similar.strength)} The profile holds their centres, so keep it as private as the rows.`,
    weights && `Weights were learned from ${counted(learnedFrom, "labelled row")}, and beat the plain score there.`,
    setAside > 0 && `${counted(setAside, "row")} shaped the score, and so had no part in the test.`,
  ]
    .filter(Boolean)
    .join("\n");
}
