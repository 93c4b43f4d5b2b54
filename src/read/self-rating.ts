import { type Session, startingWith } from "../calls/session.js";
import { afterThinking } from "../calls/thinking.js";
import { failedCall, type HowsureError } from "../core/errors.js";
import { LIKELY_REPLY } from "../core/model.js";
import type { Answer, Question } from "../core/question.js";
import type { Evidence } from "../core/result.js";
import { confidenceIn } from "../parse/confidence.js";
import { chanceOf } from "../pool/mean.js";
import { display } from "../util/json.js";
import { at } from "../util/lists.js";
import { runStep } from "./readers.js";
import type { Round } from "./round.js";

const TRUE_OR_FALSE = [
  { label: "True", answer: true },
  { label: "False", answer: false },
];

/** The baselines p-true and stated end by asking the model how likely the answer is to be right. */
export async function rateAnswer(
  answer: Answer,
  samples: Evidence[],
  round: Pick<Round, "question" | "plan" | "session">,
) {
  const { question, plan, session } = round;
  const { prompts } = session;
  const show = (one: Answer | null) => question.choices.find((choice) => choice.answer === one)?.label ?? display(one);
  const asked = prompts.question(question.text, question.choices.map(({ label }) => `- ${label}`).join("\n"));
  if (plan.check?.kind !== "p-true") {
    const context = question.context && prompts.context(question.context);
    return askPercentage(question, prompts.howLikely(question.instruction, context, asked, show(answer)), session);
  }
  const thoughts = samples.flatMap(({ reading }) => (reading[0] ? show(reading[0].answer) : []));
  const text = prompts.isItTrue(asked, thoughts.join("; "), show(answer));
  const check: Question = { ...question, type: "boolean", text, choices: TRUE_OR_FALSE, examples: [] };
  const { reply, reading } = await runStep("p-true", check, plan.check, session);
  if (reading.length === 0) throw unreadable("true or false", reply);
  return chanceOf(reading, true);
}

async function askPercentage({ history, attachments }: Question, content: string, session: Session): Promise<number> {
  const messages = [...history, { role: "user" as const, content, ...(attachments && { attachments }) }];
  const start = startingWith(session.model, session.prompts.confidenceStart);
  const request = { messages, ...start, temperature: 0, maxTokens: 32, sample: 0, completeWhen: "%" };
  const { text } = at(await session.consult("stated confidence", [{ ...request, [LIKELY_REPLY]: "50%" }]), 0);
  const stated = confidenceIn(afterThinking(text) ?? "");
  if (typeof stated !== "number") throw unreadable("a percentage", text);
  return stated;
}

/** The question has an answer by now, so any confidence given for it would be made up, even 0. */
function unreadable(expected: string, reply: string | null): HowsureError {
  const said = JSON.stringify(reply?.slice(0, 80));
  return failedCall(`The model was asked for ${expected} and replied ${said}. Use another method.`);
}
