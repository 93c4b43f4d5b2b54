import { option, quote } from "../core/errors.js";
import type { Warning } from "../core/model.js";
import { fieldKind, type Result } from "../core/result.js";
import { maxBy } from "../util/lists.js";

type Scored = Pick<Result, "answer" | "decision" | "fields"> & Partial<Pick<Result, "warnings">>;

export const WEAKEST_FIELD = "weakest-field";

/** Keys can be data, so only so many are counted. */
const MOST_KINDS = 1000;

/** The fields that are less sure than the answer's others, and so set its confidence. */
function weakestOf(fields: NonNullable<Result["fields"]>): Set<string> {
  const scores = Object.entries(fields).map(([path, one]) => ({ path, score: one.rawConfidence ?? one.confidence }));
  const least = scores.reduce((lowest, { score }) => Math.min(lowest, score), 1);
  const weakest = scores.filter(({ score }) => score === least);
  return new Set(weakest.length < scores.length ? weakest.map(({ path }) => fieldKind(path)) : []);
}

/** Counts which field holds answers back. One in free text seldom agrees, and would send every row to review unnoticed. */
export class WeakestField {
  #rows = 0;
  #undecided = 0;
  readonly #blamed = new Map<string, number>();

  /** Whether one of its fields held this result back. */
  add({ answer, decision, fields, warnings = [] }: Scored): boolean {
    const areLabels = Array.isArray(answer) && !Object.hasOwn(fields ?? {}, "length");
    if (!fields || areLabels || Object.values(fields).some(({ counts }) => counts === false)) return false;
    this.#rows++;
    // Where no profile holds, the fields had no part in the decision.
    if (!decision || warnings.some(({ code }) => code === "profile-mismatch" || code === "no-profile"))
      this.#undecided++;
    const kinds = decision === "accept" ? [] : [...weakestOf(fields)];
    for (const kind of kinds)
      if (this.#blamed.has(kind) || this.#blamed.size < MOST_KINDS)
        this.#blamed.set(kind, (this.#blamed.get(kind) ?? 0) + 1);
    return kinds.length > 0;
  }

  /** Names the field that held the most rows back, if those are at least `fewest`, and a tenth of all. */
  warnings(fewest = 1): Warning[] {
    const [kind, count = 0] = maxBy([...this.#blamed], ([, rows]) => rows) ?? [];
    if (count < Math.max(fewest, this.#rows / 10)) return [];
    const rows = `${count} of ${this.#rows} rows`;
    const effect =
      this.#undecided > 0
        ? `is the least sure in ${rows}, so it will send the most to review`
        : `sends the most rows to review: it is the least sure in ${rows}`;
    const fix = `If it need not be right word for word, name the fields that count with ${option("fields")}.`;
    return [{ code: WEAKEST_FIELD, message: `The field ${quote(kind)} ${effect}. ${fix}` }];
  }
}
