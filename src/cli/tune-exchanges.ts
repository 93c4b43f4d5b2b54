import { HowsureError, inputError, option } from "../core/errors.js";
import { withoutAddress } from "../core/model.js";
import { readProfile } from "../files/stored.js";
import { openModel } from "../models/by-name.js";
import { isSameModel } from "../profiles/conditions.js";
import { tidyFields } from "../questions/fields.js";
import { questionIn } from "../questions/row.js";
import { settingsOf } from "../rater/options.js";
import { rowsThatCount } from "../records/draw.js";
import { kindAsked, type Shape } from "../records/selection.js";
import { type Setup, setupOfAll } from "../records/setup.js";
import { ofShape, recordsOf, shapeFor } from "../sources/exchange-records.js";
import { checkReplayed, writeReplayed } from "../sources/exchange-sample.js";
import type { ExchangeOptions, LabelledExchange } from "../sources/labelled-exchanges.js";
import type { Recorded } from "../traffic/recorded.js";
import { isUnratable, shapeOf } from "../traffic/recorded-reply.js";
import { type Comparison, compareReplay } from "../tuning/compare-replay.js";
import type { Tuned } from "../tuning/fit-profile.js";
import { tuneRecords, whyUncertifiable } from "../tuning/from-records.js";
import { movedLabel } from "../tuning/moved-labels.js";
import { counted } from "../util/format.js";
import { canonicalJson } from "../util/json.js";
import { at } from "../util/lists.js";
import { chosenRows } from "./chosen-exchanges.js";
import type { LabelledFlags } from "./flags.js";
import { refuseUnreplayable, replayRows } from "./replay.js";
import { type AskingFlags, readSettings } from "./settings.js";
import { readSystem } from "./system-prompt.js";
import { print, printJson, say } from "./terminal.js";

export interface ExchangeFlags extends AskingFlags, LabelledFlags, ExchangeOptions {
  output?: string;
  maxError?: number;
  certainty?: number;
  /** Where to write the replayed exchanges, as a sample. */
  replayed?: string;
  dryRun?: boolean;
  json?: boolean;
}

/** Certifies recorded exchanges as they are, with no call, unless the flags name another model, prompt or way to rate. */
export async function tuneExchanges(name: string, all: LabelledExchange[], flags: ExchangeFlags) {
  refuseUnreplayable({ ...flags });
  if (flags.replayed) await checkReplayed(flags.replayed, [name, flags.output, ...(flags.join ?? [])]);
  const given = await readSystem(flags.system);
  const task = flags.profile === undefined ? undefined : (await readProfile(flags.profile)).task;
  const oldTemplate = task?.slots && task.system;
  const { rows, newPrompt } = chosenRows(name, all, [given, oldTemplate], flags);
  const words = setupOfAll(ofShape(rows, "words").map(({ recorded }) => recorded));
  const change = { isNewModel: await namesAnotherModel(flags, at(rows, 0).recorded), newPrompt };
  const shape = shapeFor(rows, flags);
  const setup = setupOfAll(ofShape(rows, shape).map(({ recorded }) => recorded));
  const template = oldTemplate ?? (setup?.task.slots && setup.task.system);
  const system = given ?? template;
  const tuning = { ...flags, system, grouped: flags.groupBy !== undefined };
  const certify = async (some: LabelledExchange[], options = tuning) => {
    const records = await recordsOf(ofShape(some, shape));
    if (records.length === 0)
      throw inputError(`None of these replies is ${shape === "calls" ? "a call" : "in words"}.`);
    return tuneRecords(records, options);
  };
  const writes = change.isNewModel || newPrompt !== undefined;
  if (!writes && !(await ratesOtherwise(flags, rows, setup))) {
    if (flags.replayed) throw inputError(`${option("replayed")} needs another model or prompt to replay on.`);
    return withNotes(await certify(rows), rows, shape, flags);
  }

  const asked = await counting(writes ? rows : ofShape(rows, shape), flags);
  const { replayed, tally } = await replayRows(asked, flags, change, words);
  if (flags.dryRun) {
    if (flags.json) printJson(tally.figures());
    else print(tally.estimate());
    return undefined;
  }
  say(`${writes ? "Replayed" : "Rated"} ${tally.summary()}`);
  const labelled = replayed.map((row, index) => ({
    ...row,
    said: movedLabel(row.said, at(asked, index).recorded, row.recorded),
  }));
  if (flags.replayed) await writeReplayed(flags.replayed, labelled);
  const lost = labelled.filter(({ said, recorded }, index) => !said && at(asked, index).said && recorded.result);
  // Every row that had a label keeps one, so none can drop off the end of the sample.
  const judged = labelled.map((row, index) => ({
    ...row,
    said: row.said ?? (at(asked, index).said && { verdict: false }),
  }));
  const whole = { ...tuning, limit: undefined };
  const tuned = withNotes(await certify(judged, whole), judged, shape, flags);
  if (!writes) return tuned;

  const before = await certify(asked, { ...whole, system: newPrompt ? template : system }).catch((error) => {
    if (!(error instanceof HowsureError)) throw error;
    return undefined;
  });
  const runOf = async (some: LabelledExchange[], its?: Tuned) => ({
    model: withoutAddress(at(some, 0).recorded.model),
    records: await recordsOf(some),
    tuned: its,
  });
  const unjudged = new Set(lost.map(({ recorded }) => recorded.id));
  const comparison = await compareReplay(await runOf(asked, before), await runOf(judged, tuned), unjudged, tuning);
  return { ...tuned, comparison } satisfies Tuned & { comparison: Comparison };
}

async function namesAnotherModel({ model, baseUrl, reasoningEffort }: ExchangeFlags, recorded: Recorded) {
  if (model === undefined) return false;
  const { id } = await openModel(model, { baseURL: baseUrl, apiKey: "", reasoningEffort });
  // The AI SDK hides addresses, so there the name is all that is known.
  return id !== recorded.model && (recorded.route !== "middleware" || !isSameModel(recorded.model, id));
}

/** Whether the flags ask for other scores than the recorded ones. To repeat the server's own flags does not. */
async function ratesOtherwise(flags: ExchangeFlags, rows: LabelledExchange[], setup?: Setup): Promise<boolean> {
  const settings = await readSettings({ ...flags, system: undefined, dryRun: true }, {});
  const { asked } = at(rows, 0).recorded;
  const differs = (given: object, ...had: unknown[]) =>
    Object.entries(given).some(([key, value]) =>
      had.every((one) => canonicalJson(Object(one)[key]) !== canonicalJson(value)),
    );
  const needsRepair =
    !setup || whyUncertifiable(setup) || rows.some(({ recorded }) => recorded.failure && !isUnratable(recorded));
  return Boolean(
    differs(settingsOf({ ...settings, profile: undefined }), setup?.method) ||
      differs(
        questionIn({ ...settings, sharedChoices: undefined, fields: settings.fields && tidyFields(settings.fields) }),
        asked,
        setup?.task,
      ) ||
      (flags.method && needsRepair) ||
      (flags.panel?.length ?? 0) > (setup?.pins.panel?.length ?? 0) ||
      (flags.judge && !setup?.pins.fingerprints.judge),
  );
}

/** The rows that a bound answers for, which the old labels decide. */
async function counting(rows: LabelledExchange[], { limit }: ExchangeFlags): Promise<LabelledExchange[]> {
  const records = await recordsOf(rows);
  const kept = new Set(rowsThatCount(records).records);
  const chosen = rows.filter((_, index) => kept.has(at(records, index)));
  if (chosen.length < 2) throw inputError('Tuning takes more than one labelled row. Fill in the column "expected".');
  // The first places of a draw are a random sample too.
  return chosen.filter(({ draw }) => (draw?.place ?? 0) <= (limit ?? Infinity));
}

function withNotes(tuned: Tuned, rows: LabelledExchange[], shape: Shape, flags: ExchangeFlags): Tuned {
  const others = rows.filter(({ recorded }) => recorded.result && shapeOf(recorded) !== shape);
  const [mine, theirs] = shape === "calls" ? ["call tools", "words"] : ["are in words", "calls"];
  if (others.length > 0)
    say(
      `This profile is for the replies that ${mine}. For the other ${others.length}, make one with ${option("kind")} ${kindAsked(flags).name ?? ""}:${theirs}.`,
    );
  const message = `The rating of ${counted(tuned.failedRows, "exchange")} failed. They may be the hard ones, so they count as wrong. To rate the sample again, give ${option("method")} and the model.`;
  return { ...tuned, warnings: tuned.warnings.map((one) => (one.code === "failed-rows" ? { ...one, message } : one)) };
}
