import { conform, withAllFields } from "../compare/conform.js";
import { similarity } from "../compare/field-values.js";
import type { Weighted } from "../compare/fields.js";
import { compareFields, consensus, sameFields, weightOf } from "../compare/fields.js";
import type { Json } from "../core/json.js";
import { mean } from "../core/lists.js";
import type { Score } from "../core/pool.js";
import { pool, tidy } from "../core/pool.js";
import type { Answer, Schema } from "../core/question.js";
import type { Reading } from "../core/result.js";
/** Pools structured answers field by field. The whole is as sure as its weakest field. */
export async function poolFields(asRead: Reading[], schema: Schema, given: Answer | undefined): Promise<Score> {
  const votes = asRead.flat().map(({ answer, probability }) => ({ value: answer as Answer, weight: probability }));
  const replies = votes.map(({ value }) => value);
  const { chosen, value, problem } =
    given === undefined ? await chooseAnswer(votes, schema) : await checkGiven(given, schema);
  const warnings = problem === undefined ? [] : [{ code: "schema-mismatch", message: problem }];
  const wholes = chosen ? [chosen, ...replies] : replies;
  const leaderOf = (answer: Json) => wholes.find((whole) => sameFields(whole, answer)) ?? answer;
  const readings = asRead.map((reading) => reading.map((entry) => ({ ...entry, answer: leaderOf(entry.answer) })));
  if (!chosen) return { ...pool(readings), answer: null, confidence: 0, agreed: 0, fields: {}, warnings };

  const fields = compareFields(withAllFields(chosen, schema.json), replies).map(({ path, answer, agrees }) => {
    // Replies that all leave out the same required field agree, and that must not pass for a sure answer.
    const confidence =
      problem === undefined ? tidy(weightOf(votes.filter((_, index) => agrees[index])) / readings.length) : 0;
    return [path, { answer, confidence }] as const;
  });
  return {
    ...pool(readings, chosen),
    answer: value as Answer,
    confidence: Math.min(...fields.map(([, { confidence }]) => confidence)),
    fields: Object.fromEntries(fields),
    warnings,
  };
}

/** The answer to rate, what the schema's own parser makes of it, and why it doesn't fit the schema. */
type Chosen = { chosen?: Answer; value?: unknown; problem?: string };

async function checkGiven(given: Answer, schema: Schema): Promise<Chosen> {
  const outcome = await schema.validate(conform(given, schema.json));
  const problem = "problem" in outcome ? `The given answer doesn't fit the schema: ${outcome.problem}` : undefined;
  return { chosen: given, value: given, problem };
}

/** The field-by-field consensus if it fits the schema, or else the most typical reply that does. */
async function chooseAnswer(votes: Weighted<Answer>[], schema: Schema): Promise<Chosen> {
  const replies = votes.map(({ value }) => value);
  if (replies.length === 0) return {};
  const typicality = (reply: Json) => mean(replies.map((other) => similarity(reply, other)));
  const merged = conform(consensus(votes), schema.json) as Answer;
  let problem = "";
  for (const chosen of [merged, ...replies.toSorted((a, b) => typicality(b) - typicality(a))]) {
    const outcome = await schema.validate(chosen);
    if ("value" in outcome) return { chosen, value: outcome.value };
    problem ||= outcome.problem;
  }
  return { problem: `No reply fits the schema: ${problem}` };
}
