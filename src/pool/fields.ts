import { conform, withAllFields } from "../compare/conform.js";
import { countedPart, namesThatCount, withUncounted } from "../compare/counted.js";
import { commonest, compareFields, consensus, sameFields, type Weighted, weightOf } from "../compare/fields.js";
import { similarity } from "../compare/list-items.js";
import { option } from "../core/errors.js";
import type { PoolPlan } from "../core/plan.js";
import type { Answer, Question, Schema } from "../core/question.js";
import type { Reading } from "../core/result.js";
import type { Json } from "../util/json.js";
import { mean } from "../util/lists.js";
import { pool, type Score, tidy } from "./mean.js";
import { locator, unsearchedWarnings } from "./sources.js";

/** Pools structured answers field by field. The whole is as sure as its weakest field. */
export async function poolFields(asRead: Reading[], question: Question, plan: PoolPlan): Promise<Score> {
  const [schema, { given }] = [question.schema as Schema, plan];
  const votes = asRead.flat().map(({ answer, probability }) => ({ value: answer as Answer, weight: probability }));
  const replies = votes.map(({ value }) => value);
  const { chosen, value, problem } =
    given === undefined ? await chooseAnswer(votes, schema) : await checkGiven(given, schema);
  const warnings = problem === undefined ? [] : [{ code: "schema-mismatch", message: problem }];
  const plain = chosen && (conform(chosen, schema.json) as Answer);
  const whole = withAllFields(chosen ?? null, schema.json);
  const names = namesThatCount(whole, question);
  const counted = (answer: Json) => countedPart(answer, names);
  const same = (a: Json, b: Json) => a === b || sameFields(counted(a), counted(b));
  const leaderOf = (answer: Json) =>
    chosen && same(chosen, answer) ? (plain as Answer) : (replies.find((other) => same(other, answer)) ?? answer);
  const readings = asRead.map((reading) => reading.map((entry) => ({ ...entry, answer: leaderOf(entry.answer) })));
  if (!chosen) return { ...pool(readings), answer: null, confidence: 0, agreed: 0, fields: {}, warnings };

  const locate = locator(chosen, question, plan);
  const shown = new Map(compareFields(plain, []).map(({ path, answer }) => [path, answer]));
  const fieldsOf = (part: Json, rest: Json[]) =>
    Object.fromEntries(
      compareFields(part, rest).map(({ path, steps, answer, agrees, others, isLength }) => {
        const source = isLength ? undefined : locate(answer, steps);
        // Replies that all leave out the same required field agree, and that must not pass for a sure answer.
        const confidence =
          problem === undefined && !(plan.sourced && source === null)
            ? tidy(weightOf(votes.filter((_, index) => agrees[index])) / readings.length)
            : 0;
        return [
          path,
          {
            answer: shown.get(path) ?? answer,
            confidence,
            ...(source !== undefined && { source }),
            ...commonest(others),
          },
        ] as const;
      }),
    );
  const fields = fieldsOf(counted(whole), replies.map(counted));
  if (question.fields && !names)
    warnings.push({
      code: "absent-fields",
      message: `The answer lacks what ${option("fields")} names, so all its fields count.`,
    });
  return {
    ...pool(readings, plain),
    answer: value as Answer,
    confidence: Object.values(fields).reduce((least, { confidence }) => Math.min(least, confidence), 1),
    fields: names ? withUncounted(fieldsOf(whole, replies), fields) : fields,
    warnings: [...warnings, ...unsearchedWarnings(question, plan)],
  };
}

/** The answer to rate, what the schema's own parser makes of it, and why it doesn't fit the schema. */
type Chosen = { chosen?: Answer; value?: unknown; problem?: string };

async function checkGiven(given: Answer, schema: Schema): Promise<Chosen> {
  const outcome = await schema.validate(conform(given, schema.json));
  const problem = "problem" in outcome ? `The given answer doesn't fit the schema: ${outcome.problem}` : undefined;
  // Keys that the schema doesn't know are dropped from every reply, so they are not rated in a given answer either.
  return { chosen: conform(given, schema.json, { keepsCurrency: true }) as Answer, value: given, problem };
}

/** The field-by-field consensus if it fits the schema, or else the most typical reply that does. */
async function chooseAnswer(votes: Weighted<Answer>[], schema: Schema): Promise<Chosen> {
  const replies = votes.map(({ value }) => value);
  if (replies.length === 0) return {};
  const typicality = (reply: Json) => mean(replies.map((other) => similarity(reply, other)));
  const merged = conform(consensus(votes), schema.json, { keepsCurrency: true }) as Answer;
  function* candidates() {
    yield merged;
    const ranked = replies.map((reply) => ({ reply, score: typicality(reply) })).sort((a, b) => b.score - a.score);
    yield* ranked.map(({ reply }) => reply);
  }
  let problem = "";
  for (const chosen of candidates()) {
    const outcome = await schema.validate(conform(chosen, schema.json));
    if ("value" in outcome) return { chosen, value: outcome.value };
    problem ||= outcome.problem;
  }
  return { problem: `No reply fits the schema: ${problem}` };
}
