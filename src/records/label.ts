// A label is a reviewer's answer to one record, with where it came from. A review's output holds all of that in four columns.

import { z } from "zod";
import { inputError, quote } from "../core/errors.js";
import { cellText, type Json, type JsonObject, tryParseJson } from "../util/json.js";

export const FINAL_ANSWER = "howsure_final_answer";
export const ANSWERED_BY = "howsure_answered_by";
export const REVIEWER = "howsure_reviewer";
/** The rest, as JSON. */
export const PROVENANCE = "howsure_provenance";
export const REVIEW_COLUMNS = [FINAL_ANSWER, ANSWERED_BY, REVIEWER, PROVENANCE];

export const ANSWERERS = ["model", "learned", "skipped", "person", "reviewer"] as const;
export type AnsweredBy = (typeof ANSWERERS)[number];

/** Only what a reviewer said is a label. A model's answer, a learned one and a skip are not, whatever column they stand in. */
export function isLabel(answeredBy?: AnsweredBy): answeredBy is "person" | "reviewer" {
  return answeredBy === "person" || answeredBy === "reviewer";
}

export const provenanceSchema = z.object({
  version: z.literal(1),
  /** When the label was given. */
  time: z.string().optional(),
  /** Whether the reviewer was shown the model's answer. */
  suggested: z.boolean().optional(),
  /** What a reviewer who was unsure wrote of it. */
  note: z.string().optional(),
  /** Its place in a uniform draw from all the rows. A skipped row has one too. Only such rows certify anything else. */
  draw: z.object({ id: z.string(), place: z.int().min(1) }).optional(),
  /** The `answerPrint` of the model's answer, as its cell was when the row was written. A yes or no is about that answer. */
  judged: z.string().optional(),
  /** The `answerPrint` of the final answer as it was written, which tells a later change by hand. */
  final: z.string().optional(),
  /** The label is that answer of the model's, in another spelling. */
  kept: z.boolean().optional(),
  /** The review chose this row and left others unread, so such labels are no sample, even where the others were removed. */
  chosen: z.boolean().optional(),
  /** The answers to review were an earlier review's final ones, copied over the model's. */
  copied: z.boolean().optional(),
  /** In a program's rows, whose final answer stands where a rescoring writes: what the review left there. */
  left: z.object({ answer: z.json(), confidence: z.number().nullable() }).optional(),
  /** The column that held the model's answers. */
  column: z.string().optional(),
});

export type Provenance = z.infer<typeof provenanceSchema>;

/** What an earlier review says of a row. The library's rows have the same fields, with `answer` as the final one. */
export interface Reviewed {
  answer: Json;
  answeredBy: AnsweredBy;
  reviewer?: string;
  /** Absent in what the release abc4c72 wrote. */
  provenance?: Provenance;
}

/** Undefined for a row that no review has written. `place` names it in an error. */
export function reviewedIn(row: JsonObject, place: string): Reviewed | undefined {
  const [who, cell] = [cellText(row[ANSWERED_BY]).toLowerCase(), cellText(row[PROVENANCE])];
  if (!who) return undefined;
  const answeredBy = ANSWERERS.find((one) => one === who);
  if (!answeredBy) throw inputError(`${place}: ${ANSWERED_BY} is ${quote(who)}, and not ${ANSWERERS.join(", ")}.`);
  const { data: provenance } = provenanceSchema.safeParse(tryParseJson(cell));
  if (cell && !provenance) throw inputError(`${place}: its ${PROVENANCE} was changed. Copy it back, or empty it.`);
  return { answer: row[FINAL_ANSWER] ?? null, answeredBy, reviewer: cellText(row[REVIEWER]) || undefined, provenance };
}

export function reviewedCells({ answer, answeredBy, reviewer, provenance }: Reviewed): JsonObject {
  return {
    [FINAL_ANSWER]: answer,
    [ANSWERED_BY]: answeredBy,
    [REVIEWER]: reviewer ?? null,
    [PROVENANCE]: provenance ? JSON.stringify(provenance) : null,
  };
}
