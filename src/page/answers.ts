// What the page shows of the answers that were given: a person's own, and two that differ.
import { compareFields } from "../compare/fields.js";
import { answerKey } from "../review/job.js";
import { likelyKeys } from "../review/likely.js";
import type { Review } from "../review/review.js";
import type { Choice } from "../review/source.js";
import { differenceAt, type Label } from "../review/state.js";
import { display, type Json } from "../util/json.js";
import { showDecision } from "./show-row.js";
import type { Decision, Said } from "./view.js";

/** Whether each word of a search is in one of some texts. They are asked for only if there is a word. */
export function matches(search: string, texts: () => unknown[]): boolean {
  const words = search.toLowerCase().split(/\s+/).filter(Boolean);
  const text = words.length > 0 ? texts().join(" ").toLowerCase() : "";
  return words.every((word) => text.includes(word));
}

/** Up to `count` answers with all the words of a search, the latest first and one for each row. */
export function answersOf(review: Review, isOwn: (label: Label) => boolean, count: number, search = ""): Decision[] {
  const { state, parts } = review;
  const [found, seen] = [[] as Decision[], new Set<number>()];
  for (let place = state.log.length - 1; place >= 0 && found.length < count; place--) {
    const given = state.log[place] as (typeof state.log)[number];
    const { row } = given;
    const label = state.labels.get(row);
    if (!label || seen.has(row) || !isOwn(given)) continue;
    seen.add(row);
    // A repeat is listed like any other answer, until the row's label changes.
    const shown = given.type === "second" && state.seconds.get(row)?.first === label ? given : label;
    const decision = { ...showDecision(parts.source, row, shown), note: shown.note };
    const { name, place: where } = parts.source.items[row] ?? {};
    const all = () => [
      name,
      where,
      parts.job.texts[row],
      display(shown.answer ?? "unsure"),
      ...Object.values(decision).slice(1),
    ];
    if (matches(search, all)) found.push(decision);
  }
  return found;
}

/** The two answers to settle, if there are. Of a form, only the fields in which they differ are told. */
export function toSettle({ state, parts }: Review, row: number): Said[] | undefined {
  const { first, second } = differenceAt(state, row) ?? {};
  if (!first || !second) return undefined;
  const fieldsOf = (answer: Json) => compareFields(answer, []).map(({ path, answer }) => `${path}: ${display(answer)}`);
  function textOf(label: Label, other: Label): string {
    const { answer, verdict } = showDecision(parts.source, row, label);
    if (!verdict) return answer;
    if (typeof label.answer !== "object") return display(label.answer) || "Nothing in it is right";
    const theirs = new Set(fieldsOf(other.answer));
    return (
      fieldsOf(label.answer)
        .filter((one) => !theirs.has(one))
        .join("\n") || "Without those"
    );
  }
  const said = (label: Label, other: Label) => ({
    reviewer: label.reviewer,
    answer: label.answer,
    text: textOf(label, other),
  });
  return [said(first, second), said(second, first)];
}

/** Up to this many labels can all be seen at once. */
const FEW = 10;

/**
 * They come in the labels' own order. One or two would point at the model's answer, and a random draw gets no hint at all.
 * Nor does a repeat among its rows, which the hint would mark.
 */
export function likelyFor(review: Review, row: number, choices: Choice[] = []): Json[] | undefined {
  if (choices.length <= FEW || review.progress.phase === "check" || review.drawOf(row) !== undefined) return undefined;
  const keys = likelyKeys(review.state, row);
  return keys.length < 3 ? undefined : choices.flatMap(({ value }) => (keys.includes(answerKey(value)) ? [value] : []));
}
