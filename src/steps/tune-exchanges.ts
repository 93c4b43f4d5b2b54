import { mapRoles } from "../calls/roles.js";
import { ifRefused, inputError, option } from "../core/errors.js";
import { withoutAddress } from "../core/model.js";
import { isSameModel } from "../profiles/conditions.js";
import { toSettings } from "../rater/presets.js";
import { keepingDrawn, rowsThatCount } from "../records/draw.js";
import { kindAsked, type Shape } from "../records/selection.js";
import { type Setup, setupOfAll } from "../records/setup.js";
import { type ExchangeRecord, kindsAmong, ofKind, ofShape, shapeFor, withLabels } from "../sources/exchange-records.js";
import { checkReplayed, writeReplayed } from "../sources/exchange-sample.js";
import { severalKinds } from "../tables/store-rows.js";
import { hasPrompt, kindOf } from "../traffic/kinds.js";
import type { Recorded } from "../traffic/recorded.js";
import { isUnratable, shapeOf } from "../traffic/recorded-reply.js";
import { compareReplay } from "../tuning/compare-replay.js";
import type { Tuned } from "../tuning/fit-profile.js";
import { tuneRecords, whyUncertifiable } from "../tuning/from-records.js";
import { movedLabel } from "../tuning/moved-labels.js";
import { counted } from "../util/format.js";
import { at, uniqueBy } from "../util/lists.js";
import { otherSetting } from "./kept-settings.js";
import { replayRows } from "./replay.js";
import { type FileTuned, needingCalls, type Tuning } from "./tune-options.js";

/** Certifies recorded exchanges as they are, with no call, unless the options name another model, prompt or way to rate. */
export async function tuneExchanges(
  name: string,
  all: ExchangeRecord[],
  options: Tuning,
): Promise<FileTuned | undefined> {
  const { system: given, profile, replayed: path, join = [], kind } = options;
  const unfit = needingCalls(options) ?? (options.methods && "methods");
  if (unfit) throw inputError(`${option(unfit)} needs a table of questions, and these are recorded exchanges.`);
  if (path) await checkReplayed(path, [name, ...join]);
  const oldTemplate = profile?.task?.slots && profile.task.system;
  const { rows, newPrompt } = chosenRows(name, all, oldTemplate, options);
  const change = { isNewModel: isAnotherModel(mapRoles(options).model?.id, at(rows, 0).recorded), newPrompt };
  const shape = shapeFor(rows, { kind });
  const setup = setupOfAll(ofShape(rows, shape));
  const template = oldTemplate ?? (setup?.task.slots && setup.task.system);
  const system = given ?? template;
  const tuning = { ...options, system, grouped: options.groupBy !== undefined };
  const certify = async (some: ExchangeRecord[], more?: Partial<typeof tuning>) => {
    const records = await withLabels(ofShape(some, shape));
    if (records.length === 0)
      throw inputError(`None of these replies is ${shape === "calls" ? "a call" : "in words"}.`);
    return tuneRecords(records, { ...tuning, ...more });
  };
  const writes = change.isNewModel || newPrompt !== undefined;
  if (!writes && !ratesOtherwise(options, rows, setup)) {
    if (path) throw inputError(`${option("replayed")} needs another model or prompt to replay on.`);
    return withNotes(await certify(rows), rows, shape, options);
  }

  const asked = await counting(writes ? rows : ofShape(rows, shape), options.limit);
  const replayed = await replayRows(asked, options, change, setupOfAll(ofShape(rows, "words")));
  if (options.dryRun) return undefined;
  const labelled = replayed.map((row, index) => ({
    ...row,
    said: movedLabel(row.said, at(asked, index).recorded, row.recorded),
  }));
  if (path) await writeReplayed(path, labelled);
  const lost = labelled.filter(({ said, recorded }, index) => !said && at(asked, index).said && recorded.result);
  // Every row that had a label keeps one, so none can drop off the end of the sample.
  const judged = labelled.map((row, index) => ({
    ...row,
    said: row.said ?? (at(asked, index).said && { verdict: false }),
  }));
  const tuned = withNotes(await certify(judged, { limit: undefined }), judged, shape, options);
  if (!writes) return tuned;

  const before = await certify(asked, { limit: undefined, system: newPrompt ? template : system }).catch(ifRefused);
  const runOf = async (some: ExchangeRecord[], its?: Tuned) => ({
    model: withoutAddress(at(some, 0).recorded.model),
    records: await withLabels(some),
    tuned: its,
  });
  const unjudged = new Set(lost.map(({ id }) => id));
  const comparison = await compareReplay(await runOf(asked, before), await runOf(judged, tuned), unjudged, tuning);
  return { ...tuned, comparison };
}

/**
 * The rows of one kind. A system prompt that some of them had chooses those, and so does a profile's template. A given
 * prompt that none of them had is a new one.
 */
function chosenRows(name: string, all: ExchangeRecord[], template: string | undefined, options: Tuning) {
  const { system: given, kind, onNotice } = options;
  // A request that could not be read is of no kind that a profile could cover.
  const named = keepingDrawn(
    ofKind(all, { kind }),
    ({ recorded }) => Boolean(recorded.exchange) || !isUnratable(recorded),
  );
  if (named.length === 0)
    throw inputError(`None of these exchanges could be rated: ${all[0]?.recorded.failure?.error}`);
  const had = [given, template].find(
    (one) => one !== undefined && named.some(({ recorded }) => hasPrompt(recorded, one)),
  );
  const rows = had === undefined ? named : keepingDrawn(named, ({ recorded }) => hasPrompt(recorded, had));
  const kinds = uniqueBy(rows, ({ recorded }) => recorded.kind).length;
  const besidesPrompts = uniqueBy(rows, ({ recorded }) => kindOf(recorded, [])).length;
  if ((had === undefined ? kinds : besidesPrompts) > 1) {
    const bySlots = ` If only a part of the system prompt varies, give that prompt with ${option("system")}, and a {{slot}} there.`;
    throw severalKinds(name, kindsAmong(rows), had === undefined && besidesPrompts < kinds ? bySlots : "");
  }
  if (rows.length < named.length)
    onNotice?.(
      `${rows.length} of ${counted(named.length, "exchange")} have this system prompt, and only those are used.`,
    );
  return { rows, newPrompt: had === given ? undefined : given };
}

function isAnotherModel(id: string | undefined, { model, route }: Recorded): boolean {
  // The AI SDK hides addresses, so there the name is all that is known.
  return id !== undefined && id !== model && (route !== "middleware" || !isSameModel(model, id));
}

/** Whether the options ask for other scores than the recorded ones. To repeat the server's own settings does not. */
function ratesOtherwise(options: Tuning, rows: ExchangeRecord[], setup?: Setup): boolean {
  const needsRepair = !setup || whyUncertifiable(setup) || rows.some(({ error }) => error !== undefined);
  const rating = { ...options, model: undefined, system: undefined, profile: undefined };
  return Boolean(otherSetting(rating, setup, at(rows, 0).recorded) || (toSettings(options.method).name && needsRepair));
}

/** The rows that a bound answers for, which the old labels decide. */
async function counting(rows: ExchangeRecord[], limit = Infinity): Promise<ExchangeRecord[]> {
  const records = await withLabels(rows);
  const kept = new Set(rowsThatCount(records).records);
  const chosen = records.filter((record) => kept.has(record));
  if (chosen.length < 2) throw inputError('Tuning takes more than one labelled row. Fill in the column "expected".');
  // The first places of a draw are a random sample too.
  return chosen.filter(({ draw }) => (draw?.place ?? 0) <= limit);
}

function withNotes(tuned: Tuned, rows: ExchangeRecord[], shape: Shape, { kind, onNotice }: Tuning): Tuned {
  const others = rows.filter(({ recorded }) => recorded.result && shapeOf(recorded) !== shape);
  const [mine, theirs] = shape === "calls" ? ["call tools", "words"] : ["are in words", "calls"];
  if (others.length > 0)
    onNotice?.(
      `This profile is for the replies that ${mine}. For the other ${others.length}, make one with ${option("kind")} ${kindAsked({ kind }).name ?? ""}:${theirs}.`,
    );
  const message = `The rating of ${counted(tuned.failedRows, "exchange")} failed. They may be the hard ones, so they count as wrong. To rate the sample again, give ${option("method")} and the model.`;
  return { ...tuned, warnings: tuned.warnings.map((one) => (one.code === "failed-rows" ? { ...one, message } : one)) };
}
