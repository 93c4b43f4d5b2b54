import { display } from "../core/json.js";
import { at } from "../core/lists.js";
import type { Method } from "../core/method.js";
import type { Reply } from "../core/model.js";
import { answersOf } from "../core/pool.js";
import type { Answer, Choice, Question, Variant } from "../core/question.js";
import type { Evidence } from "../core/result.js";
import { type Session, startingWith } from "../core/session.js";
import { candidatesIn } from "../read/candidates.js";
import { parseNumber } from "../read/extract-number.js";
import type { Meanings } from "../read/meaning.js";
import type { Proposal } from "./proposal.js";

const NONE_OF_THESE: Choice = { label: "None of the other options is right", answer: null };
const TOKENS_PER_CANDIDATE = 32;

/** The reading lists the candidates with no weight: being listed is no evidence for one. */
export async function listCandidates(
  question: Question,
  { messages }: Variant,
  method: Method,
  session: Session,
): Promise<Evidence[]> {
  const start = startingWith(session.model, "1.");
  const maxTokens = method.maxTokens ?? method.candidates * TOKENS_PER_CANDIDATE;
  const completeWhen = String.raw`(?:^|\n)${method.candidates}[.)] .+\n`;
  const replies = await session.generate([{ messages, ...start, temperature: 0, maxTokens, sample: 0, completeWhen }]);
  const reply: Reply = { ...at(replies, 0), text: (start.replyStart ?? "") + at(replies, 0).text };
  const answers = candidatesIn(reply).flatMap((text): Answer[] =>
    question.type === "number" ? [parseNumber(text) ?? []].flat() : [text],
  );
  const problem = reply.finish === "length" ? "cut-off" : reply.finish === "refusal" ? "refusal" : "unreadable";
  const reading = answers.map((answer) => ({ answer, probability: 0 }));
  return [
    {
      question: question.text,
      choices: [],
      messages,
      reply: reply.text,
      reading,
      ...(answers.length === 0 && { problem }),
    },
  ];
}

/** Turns an open question into a choice between the model's own candidates, one for each meaning. */
export async function contrast(
  question: Question,
  evidence: Evidence[],
  method: Method,
  meanings: Meanings,
  session: Session,
): Promise<Proposal | undefined> {
  const candidates = question.given === undefined ? [] : [question.given];
  const proposed = answersOf(evidence.flatMap(({ reading }) => reading));
  // With nothing to set against it, a given answer has no evidence either.
  if (proposed.length === 0) return undefined;
  for (const answer of proposed) {
    if (candidates.length === Math.max(method.candidates, question.given === undefined ? 1 : 2)) break;
    const leader = typeof answer === "string" ? await meanings.leaderOf(answer) : answer;
    if (!candidates.includes(leader)) candidates.push(leader);
  }
  if (!method.noneOfThese && candidates.length === 1) {
    session.warn(
      "one-candidate",
      "The model gave one candidate, which would win unopposed, so the none-of-these choice was added.",
    );
  }
  const extra = method.noneOfThese || candidates.length === 1 ? [NONE_OF_THESE] : [];
  const choices = [...candidates.map((answer) => ({ label: display(answer).trim(), answer })), ...extra];
  return { question: { ...question, choices } };
}
