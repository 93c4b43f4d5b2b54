import { withGiven } from "../answers/given.js";
import { answerType } from "../answers/table.js";
import { contentKey } from "../attachments/attach.js";
import { Session } from "../calls/session.js";
import { advice, option, unsupported } from "../core/errors.js";
import type { Method } from "../core/method.js";
import type { Model } from "../core/model.js";
import type { Plan } from "../core/plan.js";
import type { AnswerKind, Question } from "../core/question.js";
import type { QuestionInput } from "../core/question-input.js";
import type { DecisionRule } from "../profiles/format.js";
import { rulesOf } from "../profiles/versions.js";
import { promptsFor } from "../prompts/versions.js";
import { parseQuestion, type QuestionSetting } from "../questions/parse.js";
import { withRow } from "../questions/row.js";
import { withSystemOption, withTemplate } from "../questions/system.js";
import { withTask } from "../questions/task.js";
import { fingerprint } from "../util/random.js";
import { type Asked, chooseReader, escalationOf, SHORTLIST_ABOVE } from "./auto.js";
import { compile } from "./compile.js";
import type { RaterSettings } from "./options.js";
import { resolveMethod } from "./presets.js";

/** A question that is checked and planned. Nothing has been called yet. */
export interface Prepared {
  /** As the user gave it, with what all the rows share. */
  input: QuestionInput;
  question: Question;
  method: Method;
  plan: Plan;
  rule: DecisionRule;
  session: Session;
  /** What `auto` does in place of this, if a model turns out to have no log-probabilities. */
  withoutLogprobs?: () => Prepared;
  escalate?: Model;
  similar?: boolean;
}

/** What goes with one question, besides its own parts. */
export interface QuestionExtras extends Pick<QuestionSetting, "tools" | "ratesCalls"> {
  signal?: AbortSignal;
}

const COMPARED: AnswerKind[] = ["choice", "boolean", "scale", "label"];

export function prepare(settings: RaterSettings, row: QuestionInput, { signal, ...use }: QuestionExtras): Prepared {
  const { roles, rule, seed, shared, unknown, similar } = settings;
  const prompts = promptsFor(rule.profile);
  const input = withTask(withSystemOption(withRow(shared, row), shared.system, rule.profile), rule.profile);
  const setting = {
    ...use,
    dropsLetters: rulesOf(prompts).dropsOwnLetters,
    claims: settings.method.claims,
    takesAnyLabel: !roles.model,
  };
  const parsed = withTemplate(parseQuestion(input, setting), input.systemTemplate, rule.profile);
  const { question, given } = withGiven(parsed, input.answer);
  if (similar && !COMPARED.includes(question.type))
    throw unsupported(
      `${option("similar")} compares the labels of rows, so it needs ${advice("`choices`", "--labels")}, ${option("scale")} or the type boolean, and one answer a row.`,
    );
  const labels = question.choices.map(({ label }) => label);
  const files = question.attachments?.map(contentKey) ?? [];
  const { escalate, ...answering } = roles;
  const origin = fingerprint(seed, question.text, question.context, labels, ...files);
  const session = new Session({ ...answering, origin, prompts, signal });
  if (unknown.length > 0)
    session.warn("unknown-option", `These options are unknown, and had no effect: ${unknown.join(", ")}.`);
  const asked: Asked = {
    type: question.type,
    members: session.members,
    hasJudge: roles.judge !== undefined,
    hasGiven: given !== undefined,
    hasLabels: question.sharedChoices,
    hasTools: question.tools !== undefined,
    hasSimilar: similar,
    hasManyChoices: labels.length > SHORTLIST_ABOVE || answerType(question).fitsOneToken?.(question) === false,
  };
  function planned(chosen: Partial<Method>, fallback?: Partial<Method>): Prepared {
    const method = resolveMethod(chosen, asked, rule.profile);
    const plan = compile(method, { question, given, session, rule, hasFallback: fallback && true });
    return {
      input,
      question,
      method,
      plan,
      rule,
      session,
      escalate,
      similar,
      withoutLogprobs: fallback && (() => planned(fallback)),
    };
  }
  const chosen = chooseReader(settings.method, asked);
  return planned(chosen.settings, chosen.fallback);
}

/** The same question, for the dearer model alone. Its calls are counted with those of the first answer. */
export function forEscalation(
  { input, question, method: first, plan, session: whole }: Prepared,
  dear: Model,
): Prepared {
  const session = whole.on(dear);
  const method = escalationOf(first, question.type, session.prompts);
  const rest = { question, session, rule: {} };
  return { ...rest, input, method, plan: compile(method, { ...rest, given: plan.pool.given }) };
}
