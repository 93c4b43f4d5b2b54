import { inputError, naming } from "../core/errors.js";
import { rightAnswers } from "../files/keys.js";
import type { Profile } from "../profiles/format.js";
import { changesFrom } from "../records/audit.js";
import { keepingDrawn } from "../records/draw.js";
import type { Label, RowRecord } from "../records/record.js";
import { kindAsked, type Selection, type Shape } from "../records/selection.js";
import { noSuchKind } from "../tables/store-rows.js";
import type { TableOptions } from "../tables/table.js";
import { gradeCalls, rightCalls } from "../traffic/call-labels.js";
import { describeKind, type Kind } from "../traffic/kinds.js";
import type { Recorded } from "../traffic/recorded.js";
import { callsOf, isUnratable, questionAsked, shapeOf } from "../traffic/recorded-reply.js";
import { counted } from "../util/format.js";
import { cellText } from "../util/json.js";
import { groupBy, maxBy } from "../util/lists.js";
import type { Said } from "./joined-labels.js";

/** The record of an exchange. A label is read against its reply, so `said` keeps it as written, for another reply. */
export interface ExchangeRecord extends RowRecord {
  recorded: Recorded;
  said?: Said;
}

export function exchangeRecord(
  recorded: Recorded,
  { place, draw, group, said, labelledBy }: Partial<ExchangeRecord>,
): ExchangeRecord {
  const { id, setup, readings = [], result, failure } = recorded;
  const outcome = isUnratable(recorded)
    ? { result: { answer: null, confidence: 0 } }
    : { result, error: failure?.error };
  return {
    id,
    place,
    draw,
    group,
    labelledBy,
    readings,
    setup,
    question: questionAsked(recorded),
    ...outcome,
    recorded,
    said,
  };
}

/** The commonest first. */
export function kindsAmong(rows: ExchangeRecord[]): Kind[] {
  return [...groupBy(rows, ({ recorded }) => recorded.kind).values()]
    .sort((a, b) => b.length - a.length)
    .map((some) => describeKind((some.at(-1) as ExchangeRecord).recorded, some.length));
}

export function ofKind(rows: ExchangeRecord[], selection: Selection): ExchangeRecord[] {
  const { name } = kindAsked(selection);
  const chosen = keepingDrawn(rows, ({ recorded }) => name === undefined || recorded.kind === name);
  if (chosen.length === 0) throw noSuchKind(name, kindsAmong(rows));
  return chosen;
}

/** Calls and replies in words are scored in different ways, so a profile covers one of the two and never accepts the other. */
export function shapeFor(rows: ExchangeRecord[], selection: Selection): Shape {
  return kindAsked(selection).shape ?? (rows.some(({ recorded }) => callsOf(recorded)) ? "calls" : "words");
}

export function ofShape(rows: ExchangeRecord[], shape: Shape): ExchangeRecord[] {
  return keepingDrawn(rows, ({ recorded }) => shapeOf(recorded) === shape);
}

/**
 * The records that a profile answers for. It accepts no exchange that fails its conditions, so those are left out. One whose
 * rating failed shows no conditions, and goes with the others of its kind.
 */
export async function coveredBy(profile: Profile, all: ExchangeRecord[], options: TableOptions): Promise<RowRecord[]> {
  const rows = ofKind(all, options);
  const groupOf = ({ recorded }: ExchangeRecord) => `${recorded.kind}:${shapeOf(recorded)}`;
  const scored = rows.filter(({ setup }) => setup);
  const changes = new Map(scored.map((row) => [row, changesFrom(profile, [row])]));
  const covered = new Set(scored.filter((row) => changes.get(row)?.length === 0).map(groupOf));
  const nearest = maxBy(changes.values(), ({ length }) => -length);
  if (covered.size === 0)
    throw inputError(
      `None of these exchanges was scored as the profile was tuned, so its bound doesn't apply.${nearest ? ` What differs: ${nearest.join("; ")}.` : ""}`,
    );
  const kept = keepingDrawn(rows, (row) => covered.has(groupOf(row)) && !changes.get(row)?.length);
  if (kept.length < rows.length)
    options.onNotice?.(
      `The profile doesn't cover ${counted(rows.length - kept.length, "exchange")} here, so those are left out.`,
    );
  return withLabels(kept);
}

/** The records with their labels, as what was said of each means for its own reply. */
export async function withLabels(rows: ExchangeRecord[]): Promise<ExchangeRecord[]> {
  const lastLabels = new Map<string | undefined, number>();
  for (const { said, draw } of rows)
    if (said && draw) lastLabels.set(draw.id, Math.max(draw.place, lastLabels.get(draw.id) ?? 0));
  const records: ExchangeRecord[] = [];
  for (const row of rows) {
    const { recorded, draw, said } = row;
    const isReached = said || (draw && draw.place < (lastLabels.get(draw.id) ?? 0));
    records.push({
      ...row,
      label: isUnratable(recorded) ? (isReached ? { verdict: false } : undefined) : await labelOf(row),
    });
  }
  return records;
}

async function labelOf({ said, recorded, place = "" }: ExchangeRecord): Promise<Label | undefined> {
  if (!said) return undefined;
  const { expected, verdict, corrected } = said;
  if (corrected !== undefined) return { isCorrected: true };
  if (expected === undefined) return { verdict };
  const [given, right] = [callsOf(recorded), rightCalls(expected, recorded)];
  if (!given && !right) return { verdict, expected: { right: naming(place, () => formsOf(expected, recorded)) } };
  const graded = given?.length ? await gradeCalls(given, right ?? [], recorded) : { verdict: false };
  return { ...graded, verdict: graded.verdict && verdict !== false };
}

function formsOf(key: Said["expected"], { setup }: Recorded) {
  const { type, choices = [] } = setup?.task ?? {};
  const known = { knownLabels: choices.map(({ label }) => label), multiple: type === "multiple" };
  // Without a score, nothing says what form the answer has, and it is not graded.
  const forms = rightAnswers(
    { key, item: { input: {} }, place: "" },
    { ...known, documents: !type || type === "json" },
  );
  return forms.filter((form) => cellText(form)).map((form) => (typeof form === "string" ? form.trim() : form));
}
