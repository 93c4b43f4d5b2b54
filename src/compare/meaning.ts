import { type Session, startingWith } from "../calls/session.js";
import { afterThinking } from "../calls/thinking.js";
import { inputError, quote } from "../core/errors.js";
import type { Model } from "../core/model.js";
import type { SelectPlan } from "../core/plan.js";
import type { Question } from "../core/question.js";
import { partsOf } from "../parse/sentences.js";
import { at } from "../util/lists.js";
import { numbersDiffer, shareAWord, spellingKey, withoutEcho } from "./spelling.js";

const QUALIFIER = /^(?:new|(?:north|south|east|west)(?:ern)?|upper|lower|vice|deputy|non|anti|ex) /;
const QUESTION_LENGTH = 300;

/** Sorts one question's free-text answers into groups of equal meaning. A group is named by its first member, its leader. */
export class Meanings {
  /** The leader of each spelling seen so far. Remembering them means that no pair is judged twice. */
  readonly #leaders = new Map<string, string>();

  constructor(
    private readonly question: Question,
    private readonly plan: SelectPlan,
    private readonly session: Session,
  ) {
    if (typeof plan.given === "string") this.#leaders.set(this.#keyOf(plan.given), plan.given);
  }

  #keyOf(answer: string): string {
    return spellingKey(withoutEcho(answer, this.question.text));
  }

  async leaderOf(answer: string): Promise<string> {
    const key = this.#keyOf(answer);
    const leader = this.#leaders.get(key) ?? (await this.#findLeader(answer, key)) ?? answer;
    this.#leaders.set(key, leader);
    return leader;
  }

  async #findLeader(answer: string, key: string): Promise<string | undefined> {
    if (this.plan.group === "spelling") return undefined;
    for (const leader of new Set(this.#leaders.values())) {
      const leaderKey = this.#keyOf(leader);
      // A given answer is worded by someone else, so it is always compared.
      const worthAsking = this.plan.group === "all" || leader === this.plan.given || shareAWord(key, leaderKey);
      if (worthAsking && !numbersDiffer(key, leaderKey) && (await this.#meanTheSame(leader, answer))) return leader;
    }
    return undefined;
  }

  async #meanTheSame(a: string, b: string): Promise<boolean> {
    const { judge } = this.session.options;
    if (this.session.entailer) return entailEachOther(a, b, this.question.text, this.session, this.plan.bothWays);
    if (typeof judge !== "function") return (await this.#entails(a, b)) && this.#entails(b, a);
    const verdict = await judge(a, b, this.question.text);
    if (typeof verdict === "boolean") return verdict;
    throw inputError(`A function as the judge must return true or false, not ${quote(verdict)}.`);
  }

  async #entails(premise: string, claim: string): Promise<boolean> {
    const verdict = await askYesOrNo(this.session, this.session.prompts.entails(this.question.text, premise, claim));
    if (verdict === null)
      this.session.warn("judge-unclear", "The judge gave no clear verdict on some answers, so they were kept apart.");
    return verdict === true;
  }
}

/**
 * Whether the entailment model finds that two answers mean the same. One direction is enough by default, since an
 * answer often says the same as another with more detail.
 */
export async function entailEachOther(a: string, b: string, question: string, session: Session, isStrict = false) {
  const asked = endOfQuestion(question).replace(/(?<=[\p{L}\p{N}])$/u, "?");
  const implies = async (first: string, second: string) => {
    const pairs = partsOf(second).map(({ start, end }) => ({
      premise: `${asked} ${first}`,
      claim: `${asked} ${second.slice(start, end)}`,
    }));
    return pairs.length > 0 && (await session.entail(pairs)).every(({ supports }) => supports > 0.5);
  };
  if (!isStrict && marksDiffer(a, b)) return false;
  return isStrict || mayNarrow(a, b) ? (await implies(a, b)) && implies(b, a) : (await implies(a, b)) || implies(b, a);
}

/** As much of a question as a judge is shown. A long one would drown the answers, and its end is what asks. */
export function endOfQuestion(question: string): string {
  return question.trim().slice(-QUESTION_LENGTH);
}

/** The model takes Henry VII for Henry VIII, and C for C++. */
function marksDiffer(a: string, b: string): boolean {
  const marks = (text: string, pattern: RegExp) => String(text.match(pattern) ?? []);
  const [first, second] = [a, b].map((text) => marks(text, /(?<= )[IVX]+\b/g));
  return Boolean(first && second && first !== second) || marks(a, /\w[+#]+/g) !== marks(b, /\w[+#]+/g);
}

/**
 * One more word can make another thing, as in New York and carbon dioxide, where a first name or a month only adds detail.
 * And "Anna or Bob" follows from "Anna", but is not the same answer.
 */
function mayNarrow(a: string, b: string): boolean {
  const [short = "", long = ""] = [a, b].map(spellingKey).sort((x, y) => x.length - y.length);
  const addsLastWord = /\D$/.test(short) && long.replace(/ \S+$/, "") === short;
  return addsLastWord || long.replace(QUALIFIER, "") === short || / or /.test(short) !== / or /.test(long);
}

export function judgingModel(session: Session): Model {
  const { judge } = session.options;
  return typeof judge === "object" ? judge : session.model;
}

/** The judging model's verdict on a prompt, or null if it gave none. */
export async function askYesOrNo(session: Session, content: string): Promise<boolean | null> {
  const model = judgingModel(session);
  const messages = [{ role: "user" as const, content }];
  const request = {
    messages,
    ...startingWith(model, session.prompts.replyStart),
    temperature: 0,
    maxTokens: 16,
    sample: 0,
  };
  const replies = await session.consult("judge", [{ ...request, completeWhen: "^answer: (?:yes|no)$" }], model);
  const verdict = /^\W*(?:answer\W*)?(yes|no)\b(?! idea)/i.exec(afterThinking(at(replies, 0).text) ?? "")?.[1];
  return verdict ? verdict.toLowerCase() === "yes" : null;
}
