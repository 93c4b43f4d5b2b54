import { inputError, quote } from "../core/errors.js";
import { at } from "../core/lists.js";
import type { Method } from "../core/method.js";
import type { Question } from "../core/question.js";
import { type Session, startingWith } from "../core/session.js";
import { afterThinking } from "../core/thinking.js";
import { parseNumber, SMALL_NUMBERS } from "./extract-number.js";

const LEAD_IN =
  /^(?:(?:i think|i believe) )?(?:(?:the answer|it|that|this|he|she|they)(?: is| was| are| were|['’]s|['’]re) )?(?:(?:the|an|a) (?=\S))?/;
/** Numbers as they are written, words, and the signs that tell -5 from 5, $5 from €5, C++ from C, B- from B and x/y from x*y. */
const MEANINGFUL =
  /(?:(?<![\p{L}\p{N}%)-])-(?=\d))?\d+(?:[.,/]\d+)*|[\p{L}\p{M}]+|[\p{S}#%]|(?<=\w)(?:[/*](?=\w)|-(?!\S))/gu;
const MINOR_WORDS = new Set(["the", "a", "an", "of", "and", "in", "on", "to", "is", "was", "for"]);

/** Equal for answers that differ only in case, punctuation or an opening such as "It is". */
export function spellingKey(answer: string): string {
  const text = plainNumbers(answer).normalize("NFKC").toLowerCase().trim().replace(/\s+/g, " ").replace(LEAD_IN, "");
  const spelled = SMALL_NUMBERS.indexOf(text.replace(/\.$/, ""));
  if (spelled >= 0) return String(spelled);
  return (text.replace(/(?<=\d),(?=\d{3}\b)/g, "").match(MEANINGFUL) ?? [text])
    .filter((part) => part !== "`")
    .join(" ");
}

/** Keeps the power of 10², the sign of -$5 and the point of .5 from being lost as punctuation. */
function plainNumbers(text: string): string {
  return text
    .replace(/(?<=\d)(?=[⁰¹²³⁴-⁹⁻])/g, "^")
    .replace(/[−⁻]/g, "-")
    .replace(/(?<!\w)-([$€£¥])/g, "$1-")
    .replace(/(?<![\p{L}\p{N}.])\.(?=\d)/gu, "0.");
}

/** "Paris", from "The capital of France is Paris": one side of the verb only says the question again. */
export function withoutEcho(answer: string, question: string): string {
  const [, subject, complement] = /^(.{1,300}?) (?:is|are|was|were) (.{1,300})$/.exec(answer.trim()) ?? [];
  // Where the question offers alternatives, its own words are the answer.
  if (!subject || !complement || /\bor\b/.test(question)) return answer;
  const wordsOf = (text: string) =>
    new Set(
      spellingKey(text)
        .split(" ")
        .filter((word) => !MINOR_WORDS.has(word)),
    );
  const asked = wordsOf(question.replace(/\b(?:what|which|who|where|when|how)\b/gi, ""));
  const echoes = (part: string) =>
    wordsOf(part).size * 2 > asked.size && [...wordsOf(part)].every((word) => asked.has(word));
  return echoes(subject) === echoes(complement) ? answer : echoes(subject) ? complement : subject;
}

/** Answers that each hold a number that the other lacks are never the same, whatever a judge says. */
function numbersDiffer(a: string, b: string): boolean {
  const numbersIn = (key: string) =>
    (key.match(/-?\d+(?:[.,/]\d+)*/g) ?? []).map((text) =>
      /^0\d|\d{16}/.test(text) ? text : (parseNumber(text) ?? text),
    );
  const [first, second] = [numbersIn(a), numbersIn(b)];
  return first.some((number) => !second.includes(number)) && second.some((number) => !first.includes(number));
}

function shareAWord(a: string, b: string): boolean {
  const words = new Set(a.split(" "));
  return b.split(" ").some((word) => words.has(word) && !MINOR_WORDS.has(word));
}

/** Sorts one question's free-text answers into groups of equal meaning. Each group goes by its first member. */
export class Meanings {
  /** By spelling key. A spelling is placed once, against each group once, so no pair is judged twice. */
  readonly #leaders = new Map<string, string>();

  constructor(
    private readonly question: Question,
    private readonly group: Method["group"],
    private readonly session: Session,
  ) {
    if (typeof question.given === "string") this.#leaders.set(this.#keyOf(question.given), question.given);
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
    if (this.group === "spelling") return undefined;
    for (const leader of new Set(this.#leaders.values())) {
      const leaderKey = this.#keyOf(leader);
      // A given answer is worded by someone else, so it is always compared.
      const worthAsking = this.group === "all" || leader === this.question.given || shareAWord(key, leaderKey);
      if (worthAsking && !numbersDiffer(key, leaderKey) && (await this.#meanTheSame(leader, answer))) return leader;
    }
    return undefined;
  }

  async #meanTheSame(a: string, b: string): Promise<boolean> {
    const { judge } = this.session.options;
    if (typeof judge !== "function") return (await this.#entails(a, b)) && this.#entails(b, a);
    const verdict = await judge(a, b, this.question.text);
    if (typeof verdict === "boolean") return verdict;
    throw inputError(`A function as the judge must return true or false, not ${quote(verdict)}.`);
  }

  async #entails(premise: string, claim: string): Promise<boolean> {
    const verdict = await askYesOrNo(this.session, [
      "Two people answered the same question. Does the first answer say or imply the same thing as the second? Judge only their meaning, not whether they are right. Reply with only Yes or No.",
      `Question: ${this.question.text}\nFirst answer: ${premise}\nSecond answer: ${claim}`,
    ]);
    if (verdict === null)
      this.session.warn("judge-unclear", "The judge gave no clear verdict on some answers, so they were kept apart.");
    return verdict === true;
  }
}

/** The judging model's verdict on a prompt, or null if it gave none. */
export async function askYesOrNo(session: Session, paragraphs: string[]): Promise<boolean | null> {
  const { judge } = session.options;
  const model = typeof judge === "object" ? judge : session.model;
  const messages = [{ role: "user" as const, content: paragraphs.join("\n\n") }];
  const request = { messages, ...startingWith(model, "Answer:"), temperature: 0, maxTokens: 16, sample: 0 };
  const replies = await session.consult("judge", [{ ...request, completeWhen: "^answer: (?:yes|no)$" }], model);
  const verdict = /^\W*(?:answer\W*)?(yes|no)\b(?! idea)/i.exec(afterThinking(at(replies, 0).text) ?? "")?.[1];
  return verdict ? verdict.toLowerCase() === "yes" : null;
}
