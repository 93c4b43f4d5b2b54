import { resolve } from "node:path";
import { inputError, option } from "../../core/errors.js";
import { UNASKED } from "../../core/result.js";
import { alignedText, briefMetrics } from "../../report/tables.js";
import { tuneFile } from "../../steps/tune-file.js";
import type { FileTuned, TuneFileOptions } from "../../steps/tune-options.js";
import { writingTo } from "../../tables/output-file.js";
import { type Comparison, comparisonTable } from "../../tuning/compare-replay.js";
import type { Tuned } from "../../tuning/fit-profile.js";
import type { TunePlan } from "../../tuning/tune.js";
import { counted, percent } from "../../util/format.js";
import type { JobFlags, LabelledFlags } from "../flags.js";
import { modelsFor, namedModels } from "../open-settings.js";
import { type AskingFlags, inputFiles, otherFlags, readSettings } from "../settings.js";
import { strengthText } from "../similar.js";
import { slotsText } from "../system-prompt.js";
import { costText, Tally } from "../tally.js";
import { NOTICES, plain, print, printJson, say, sayWarning, sayWarnings } from "../terminal.js";
import { list } from "../values.js";

type TuneFlags = AskingFlags & LabelledFlags & Pick<TuneFileOptions, "maxError" | "join" | "replayed"> & JobFlags;

/** The other warnings are about single rows, and are shown as those are asked. */
const ABOUT_THE_BOUND =
  `selected-rows repeated-rows grouped-rows shared-passages blank-labels failed-rows partial-labels
  changed-answers varied-prompts weakest-field undrawn-rows no-embeddings similar-says-nothing`.split(/\s+/);

export async function run(file: string, flags: TuneFlags): Promise<void> {
  const { output, dryRun, replayed, join = [] } = flags;
  if (replayed && output && resolve(replayed) === resolve(output))
    throw inputError(`${replayed} is in use here already. Give --replayed another name.`);
  if (flags.stopEarly) sayWarning("tune ignores --stop-early. The method auto stops early by itself.");
  const tuned =
    output === undefined || dryRun
      ? await tuneShowing(file, flags)
      : await writingTo(output, [file, ...join, ...inputFiles({ ...flags, profile: undefined })], async (saved) => {
          const made = await tuneShowing(file, flags);
          await saved.write(`${JSON.stringify(made?.profile, null, 2)}\n`);
          return made;
        });
  if (!tuned) return;
  sayWarnings(tuned.warnings.filter(({ code }) => ABOUT_THE_BOUND.includes(code)));
  if (!dryRun) say(output ? `Saved the profile to ${output}.` : "The profile was not saved. Give -o to save it.");
  if (flags.json) printJson(tuned);
  else print(plain(tunedText(tuned)));
  if (tuned.failedRows > 0) process.exitCode = 1;
}

/** Tunes, and shows the plan and the progress of any calls. */
async function tuneShowing(file: string, flags: TuneFlags): Promise<FileTuned | undefined> {
  const { dryRun, json, maxError, maxCalls = Infinity } = flags;
  // Templates that a model writes are part of the settings, so then it must be at hand from the start.
  const early = flags.writeTemplates === undefined ? undefined : await modelsFor(flags);
  const settings = await readSettings({ ...flags, stopEarly: false }, early ?? (await namedModels(flags)));
  const names = list(flags.method ?? "");
  const calls: { tally?: Tally; done?: string } = {};
  const tuned = await tuneFile(file, {
    ...otherFlags(flags),
    ...settings,
    ...NOTICES,
    methods: names.length > 1 ? names : undefined,
    openModels: async (model, claims) => early ?? modelsFor({ claims, ...flags }, model),
    onPlan(plan) {
      if (dryRun) return json ? printJson(plan) : print(planText(plan, maxError));
      say(planText(plan, maxError));
      if (plan.calls > maxCalls)
        sayWarning(`That is more than --max-calls ${maxCalls}, so it may stop before it has a profile.`);
      Object.assign(calls, { tally: new Tally("Tuning", plan.calls, "call"), done: "Asked" });
    },
    onReplay: ({ rows, writes }) =>
      Object.assign(calls, {
        tally: new Tally(writes ? "Replaying" : "Rating", rows),
        done: writes ? "Replayed" : "Rated",
      }),
    onRow: (event) => calls.tally?.add(event),
  });
  if (dryRun) calls.tally?.printEstimate(json);
  else if (calls.tally) say(`${calls.done} ${calls.tally.summary()}`);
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

function tunedText(tuned: FileTuned): string {
  const { profile, search, metrics, fields = {}, escalated, ranking, sentence, comparison } = tuned;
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

function rankingText({ similar, weights }: Tuned["profile"], { learnedFrom, setAside }: NonNullable<Tuned["ranking"]>) {
  return [
    similar && `${strengthText(similar.strength)} The profile holds their centres, so keep it as private as the rows.`,
    weights && `Weights were learned from ${counted(learnedFrom, "labelled row")}, and beat the plain score there.`,
    setAside > 0 && `${counted(setAside, "row")} shaped the score, and so had no part in the test.`,
  ]
    .filter(Boolean)
    .join("\n");
}
