// Which of a table's columns holds the model's answers, which would give those away, and which say what was asked.
import { inputError, option } from "../../core/errors.js";
import { labelKey } from "../../core/labels.js";
import { toConfidence } from "../../files/scored.js";
import { flattened, isLabelColumn } from "../../records/cells.js";
import { FINAL_ANSWER, type Reviewed } from "../../records/label.js";
import { findColumn } from "../../tables/columns.js";
import type { Table } from "../../tables/table.js";
import { counted } from "../../util/format.js";
import { cellText, type Json } from "../../util/json.js";
import { at, groupBy, range, sum } from "../../util/lists.js";
import type { Form } from "../source.js";

/** A table's cells by column. */
export type Cells = Map<string, Json[]>;

const ANSWERS = ["answer", "prediction", "predicted", "response", "output", "label"];

/** The table's columns, with a JSON line's `howsure` object as the columns that it stands for. */
export function flatColumns({ columns }: Table, hasClaims: boolean): string[] {
  const blank = Object.fromEntries(columns.map((name) => [name, name === "howsure" ? { claims: hasClaims } : null]));
  // An object puts keys such as 2024 first.
  return [...new Set([...columns.filter((name) => name !== "howsure"), ...Object.keys(flattened(blank))])];
}

const wordsOf = (name: string) => name.replace(/(?<=\p{Ll})(?=\p{Lu})|[\W_]+/gu, " ").toLowerCase();
const says = (words: RegExp) => (name: string) => words.test(wordsOf(name));
const isOwn = (name: string) => name.startsWith("howsure");
const isTruth = says(/\b(?:expected|gold(?:en)?|truth|true|right|correct|actual|intended|human|manual|annotat\w+)\b/);
const isModels = says(/\b(?:gpt\w*|llm|ai|pred\w*|auto\w*|model (?:label|answer|output|class)\w*)\b/);
const isAboutAnswer = says(
  /\b(?:conf\w*ce|conf|(?:log)?probs?|probabilit\w+|logits?|explanation|rationale|reasoning|justification|thoughts?)\b/,
);
const isBookkeeping = says(
  /\b(?:u?u?id|idx|index|unnamed|row|time\w*|at|latency|duration|elapsed|ms|tokens|cost|run)\b/,
);

const SAMPLED = 2000;

/** Some rows' texts in two columns, where both have one. */
function pairsOf(first: Json[], second: Json[]): [string, string][] {
  const step = Math.ceil(first.length / SAMPLED);
  const keyAt = (cells: Json[], row: number) => labelKey(cellText(cells[row]).slice(0, 2000));
  const rows = range(first.length).filter((row) => row % step === 0);
  return rows.map((row): [string, string] => [keyAt(first, row), keyAt(second, row)]).filter(([a, b]) => a && b);
}

/** How another column's values bear on the answers. */
function likeness(answers: Json[], other: Json[]) {
  const pairs = pairsOf(answers, other);
  const share = (test: (pair: [string, string], place: number) => boolean) => pairs.filter(test).length / pairs.length;
  const commonest = (some: typeof pairs) =>
    Math.max(0, ...[...groupBy(some, ([a]) => a).values()].map((one) => one.length));
  const byValue = [...groupBy(pairs, ([, b]) => b).values()];
  const [known, usual] = [new Set(pairs.map(([a]) => a)), commonest(pairs)];
  const next = (place: number) => at(pairs, (place + (pairs.length >> 1) + 1) % pairs.length)[0];
  const isLabels = byValue.length > 1 && byValue.length <= Math.min(2 * known.size + 1, pairs.length / 3);
  return {
    hasSameValues: share(([, b]) => known.has(b)) > 0.5,
    /** How much more often it has the row's own answer than another row's. */
    agrees: share(([a, b]) => a === b) - share(([, b], place) => next(place) === b),
    names: share(([a, b]) => b.includes(a)) > 0.9 && share(([, b], place) => b.includes(next(place))) < 0.9,
    /** The share of the mistakes in guessing the answer that knowing it saves: Goodman and Kruskal's lambda. */
    foretells: isLabels ? (sum(byValue.map(commonest)) - usual) / Math.max(1, pairs.length - usual) : 0,
  };
}

/** `others` are the columns that are no part of the question. Two that could both be the model's answers are refused. */
export function answerColumnOf(name: string, others: Cells, earlier: Reviewed[], named?: string): string | undefined {
  const table = { name, columns: [...others.keys()] };
  if (named !== undefined) return findColumn(table, named);
  const provenance = earlier.find((one) => one.provenance)?.provenance;
  // Without its provenance, a final answer that differs from the model's may have been mended by hand.
  const usual = provenance ? ["howsure_answer", provenance.column ?? []] : [FINAL_ANSWER, "howsure_answer"];
  const written = findColumn(table, undefined, usual.flat());
  if (written !== undefined || (provenance && !provenance.column)) return written;
  const [first, second] = ANSWERS.flatMap((one) => findColumn(table, undefined, [one]) ?? []);
  if (first === undefined) return undefined;
  function isRival([column, cells]: [string, Json[]]): boolean {
    if (column === first || isOwn(column) || isTruth(column) || isAboutAnswer(column)) return false;
    const { hasSameValues, agrees, foretells } = likeness(others.get(first as string) ?? [], cells);
    // People's labels go by that name too, so it takes less to cast doubt on it.
    if (wordsOf(first as string) !== "label" && !isModels(column)) return hasSameValues && agrees > 0.1;
    return hasSameValues || (foretells > 0.3 && foretells < 1) || (isModels(column) && foretells > 0);
  }
  const rival = second ?? [...others].find(isRival)?.[0];
  if (rival === undefined) return first;
  throw inputError(
    `${name} has both "${first}" and "${rival}". Say which holds the model's answers with ${option("answerColumn")}.`,
  );
}

/** The columns that would give the answer away: other answers, a model's own account of one, and scores. */
export function heldBack(others: Cells, answers: Json[], { kind, choices }: Form): string[] {
  const isChoice = kind === "choice";
  function tells([column, cells]: [string, Json[]]): boolean {
    const texts = cells.map((cell) => cellText(cell));
    const isScore = /\bscores?\b/.test(wordsOf(column)) && texts.every((text) => !(toConfidence(text) > 1));
    if (isAboutAnswer(column) || isScore) return true;
    const { hasSameValues, agrees, names, foretells } = likeness(answers, cells);
    if ((hasSameValues && agrees > 0.1) || (isChoice && (names || foretells > 0.95))) return true;
    // An answer with far more values than there are labels is what they judge, or its reference.
    const values = new Set(texts.filter((text) => text && !(toConfidence(text) <= 1)));
    if (isChoice && choices && values.size > 2 * choices.length + 1 && !hasSameValues) return false;
    // The target of a stance is part of the question.
    const isTopic =
      isChoice && choices && !hasSameValues && foretells <= 0.3 && texts.some((text) => /\p{L}/u.test(text));
    if (wordsOf(column) === "target") return !isTopic;
    const isShort = texts.every((text) => text.length <= 200);
    const isAnswer = isLabelColumn(column) || /^(?:answers?|labels?)$/.test(wordsOf(column));
    return isAnswer || ((isTruth(column) || isModels(column)) && isShort);
  }
  return [...others].filter(tells).map(([column]) => column);
}

/** Of the columns that are shown, those that tell one question from another, and that a new run of a model leaves alone. */
export function askedColumns(shown: Cells): string[] {
  const isAsked = ([column, cells]: [string, Json[]]) => {
    const texts = cells.map((cell) => cellText(cell));
    const isProse = texts.some((text) => /\p{L}\s\p{L}+\s\p{L}/u.test(text));
    const areTimes = texts.every((text) => !text || /^\d{1,4}[-/.]\d\d?[-/.]\d{1,4}\b/.test(text));
    return texts.some((text) => text !== texts[0]) && !areTimes && (isProse || !isBookkeeping(column));
  };
  return [...shown].filter(isAsked).map(([column]) => column);
}

/** A confidence only orders the rows, so a column that is mostly above 1 is read as percentages, and other cells are left out. */
export function confidencesOf(cells: Json[], onNotice?: (message: string) => void): (number | undefined)[] {
  const numbers = cells.map((cell) => toConfidence(cellText(cell)));
  const scale = numbers.filter((value) => value > 1).length > numbers.filter((value) => value <= 1).length ? 100 : 1;
  const confidences = numbers.map((value) => (value / scale <= 1 ? value / scale : undefined));
  const unread = cells.filter((cell, row) => cellText(cell) && confidences[row] === undefined).length;
  if (unread > 0)
    onNotice?.(`${counted(unread, "confidence is", "confidences are")} no share or percentage, and went unused.`);
  return confidences;
}
