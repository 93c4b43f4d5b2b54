import type { Json } from "../core/json.js";
import { mean } from "../core/lists.js";
import { answersOf, type Pool, pool, tidy } from "../core/pool.js";
import type { Answer, Schema } from "../core/question.js";
import type { Evidence, Result } from "../core/result.js";
import type { Session } from "../core/session.js";
import { allowsType, conform, isUnrelated, withAllFields } from "../read/conform.js";
import { similarity } from "../read/field-values.js";
import { compareFields, consensus, sameDocument } from "../read/fields.js";

/** A reply's JSON in the schema's form, or null if it isn't even the right kind of thing. */
export function toDocument(answer: Answer, { json }: Schema): Answer | null {
  if (typeof answer !== "object" || !allowsType(json, Array.isArray(answer) ? "array" : "object")) return null;
  return isUnrelated(answer, json, json) ? null : (conform(answer, json, json) as Answer);
}

/** Pools structured replies field by field. The whole is as sure as its weakest field. */
export async function poolDocuments(
  evidence: Evidence[],
  schema: Schema,
  given: Answer | undefined,
  session: Session,
): Promise<Pool & Pick<Result, "fields">> {
  const documents = answersOf(evidence.flatMap(({ reading }) => reading));
  const chosen =
    given === undefined ? await chooseDocument(documents, schema, session) : { document: given, value: given };
  const wholes = chosen ? [chosen.document, ...documents] : documents;
  const readings = evidence.map(({ reading }) =>
    reading.map((entry) => ({
      ...entry,
      answer: wholes.find((whole) => sameDocument(whole, entry.answer)) ?? entry.answer,
    })),
  );
  if (!chosen) return { ...pool(readings), answer: null, confidence: 0, agreed: 0, fields: {} };

  // Replies that all leave out the same required field agree, and that must not pass for a sure answer.
  const check = given === undefined ? undefined : await schema.validate(conform(given, schema.json, schema.json));
  const problem = check && "problem" in check ? check.problem : undefined;
  if (problem !== undefined) session.warn("schema-mismatch", `The given answer doesn't fit the schema: ${problem}`);

  const compared = compareFields(withAllFields(chosen.document, schema.json, schema.json), documents);
  const fields = compared.map(({ path, answer, agrees }) => {
    return [
      path,
      { answer, confidence: problem === undefined ? tidy(agrees.filter(Boolean).length / evidence.length) : 0 },
    ] as const;
  });
  return {
    ...pool(readings, chosen.document),
    answer: chosen.value as Answer,
    confidence: Math.min(...fields.map(([, { confidence }]) => confidence)),
    fields: Object.fromEntries(fields),
  };
}

/** The field-by-field consensus if it fits the schema, or else the most typical reply that does. */
async function chooseDocument(documents: Answer[], schema: Schema, session: Session) {
  if (documents.length === 0) return undefined;
  const typicality = (document: Json) => mean(documents.map((other) => similarity(document, other)));
  const merged = conform(consensus(documents), schema.json, schema.json) as Answer;
  let problem = "";
  for (const document of [merged, ...documents.toSorted((a, b) => typicality(b) - typicality(a))]) {
    const outcome = await schema.validate(document);
    if ("value" in outcome) return { document, value: outcome.value };
    problem ||= outcome.problem;
  }
  session.warn("schema-mismatch", `No reply fits the schema: ${problem}`);
  return undefined;
}
