import { modelsOf } from "./models.js";
import { settled } from "./outcome.js";
import { KINDS, lots } from "./questions.js";

/** Each profile's kind of question, its models, and any further options of `tune`. */
export const PROFILES = {
  stated: ["choice", "plain"],
  "stated-text": ["text", "messages"],
  "stated-number": ["number", "plain"],
  letters: ["choice", "letters", { answerSets: 0.9 }],
  embedded: ["boolean", "embedded"],
  "embedded-text": ["text", "embedded"],
  panel: ["choice", "panel"],
  cascade: ["choice", "cascade"],
  multiple: ["multiple", "plain"],
  scale: ["scale", "letters"],
  claims: ["claims", "plain", { claims: true }],
  attached: ["image", "plain"],
  schema: ["schema", "plain"],
  given: ["given", "plain"],
};

export async function tuned(library, name) {
  const [kind, setup, options] = PROFILES[name];
  const rows = lots(300).map(KINDS[kind]);
  return (await library.tune(rows, { ...modelsOf(library, setup), method: "auto", maxError: 0.02, ...options }))
    .profile;
}

/** What a profile makes of easy and hard lots, one of them with a wrong given answer. It brings the task itself. */
export async function decisionsOf({ ask }, kind, models, profile) {
  const outcomes = [];
  for (const lot of [1502, 1510, 1512, 1520, 1525]) {
    const { question, context, answer, attach } = KINDS[kind](lot);
    outcomes.push(await settled(ask({ ...models, profile, question, context, answer, attach })));
  }
  return outcomes;
}
