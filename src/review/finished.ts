// What a review says of each row, for its output.
import type { Reviewed } from "../records/label.js";
import type { Json } from "../util/json.js";
import { answerKey } from "./job.js";
import type { Review } from "./review.js";

/** The unread rows that took a likelier label than the model's, with that label. */
export function learnedAnswers({ state, parts }: Review): Map<number, Json> {
  const values = new Map<string | null, Json>([...state.labels.values()].map(({ key, answer }) => [key, answer]));
  for (const { value } of parts.source.form.choices ?? []) values.set(answerKey(value), value);
  const names = parts.targets.map(({ name }) => name);
  const learned = state.steps.flatMap((step) => (names.includes(step.target) && step.learned) || []);
  const unread = learned.filter(([row]) => !state.labels.has(row));
  return new Map(unread.map(([row, key]) => [row, values.get(key) ?? key]));
}

export interface Finished extends Reviewed {
  /** Its final answer is the model's, as its type compares them. */
  isKept: boolean;
}

export function finishedRows(review: Review): Finished[] {
  const { state, parts } = review;
  const learned = learnedAnswers(review);
  const drawn = parts.targets.map((target) => target.drawn?.(state)).find((one) => one?.rows.length);
  const places = new Map(drawn?.rows.map((row, index) => [row, { id: drawn.id, place: index + 1 }]));
  return parts.source.items.map(({ answer, reviewed, carried, isRenamed }, row): Finished => {
    const label = state.labels.get(row);
    // A file has one draw, so an earlier review's stays only where this one has none.
    const draw = drawn ? places.get(row) : reviewed?.provenance?.draw;
    const note = (label ?? state.undone.get(row))?.note ?? state.seconds.get(row)?.second.note;
    const chosen = (label && !draw && state.labels.size < parts.job.ids.length) || undefined;
    const provenance = { version: 1 as const, time: label?.time, suggested: label?.suggested, note, draw, chosen };
    const origin = { provenance, reviewer: label?.reviewer };
    const modelsKey = carried ? answerKey(carried.modelAnswer) : parts.job.answers[row];
    if (label?.key != null)
      return { ...origin, answer: label.answer, answeredBy: label.by, isKept: !isRenamed && label.key === modelsKey };
    if (learned.has(row)) return { ...origin, answer: learned.get(row) ?? null, answeredBy: "learned", isKept: false };
    if (carried && !label) return { ...carried, provenance, answer, isKept: false };
    const isSkipped = label !== undefined || reviewed?.answeredBy === "skipped";
    return { ...origin, answer, answeredBy: isSkipped ? "skipped" : "model", isKept: !isRenamed };
  });
}
