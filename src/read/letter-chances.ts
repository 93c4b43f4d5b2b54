import { answerType } from "../answers/table.js";
import { afterThinking } from "../calls/thinking.js";
import { LETTERS } from "../core/limits.js";
import type { Reply, ReplyToken } from "../core/model.js";
import type { Variant } from "../core/question.js";
import type { Evidence } from "../core/result.js";
import { atTemperature } from "../pool/mean.js";
import { at, maxBy, sum } from "../util/lists.js";
import type { Round } from "./round.js";

type LetterReading = Pick<Evidence, "reading" | "problem" | "letterMass">;

/** Letters that hold less than this in all say nothing: the model was about to write something else. */
const MIN_LETTER_MASS = 0.1;
const MOSTLY = 0.5;
/** A reply that starts with one of these may go on to any choice, even if one choice starts with it too. */
const COMMON_OPENING = /^(?:the|this|that|there|they|it|an?|i|in|to|not|ans|answer|option|based|let|so|since|sorry)$/;
/** What may come before the letter without the model having decided anything. */
const PREAMBLE = /^[\s*_"'`([{$]*(?:(?:the )?(?:correct |best )?(?:answer|option)[*_"\s]*(?:is)?:?)?[\s*_"'`([{$]*$/i;

/** Why a reply's log-probabilities can't be used, if they can't. */
export function logprobsProblem({ tokens, text, finish }: Reply): string | undefined {
  if (!text.trim() && !tokens?.length) return undefined;
  if (!tokens) return finish === "refusal" ? undefined : "returned no log-probabilities";
  const isBare = ({ alternatives, text: own }: ReplyToken) =>
    alternatives.every((other) => other.text === own || !isReal(other.logprob));
  if (tokens.length === 0) return "returned an empty list of log-probabilities";
  if (tokens.every(isBare))
    return "returned log-probabilities with no alternatives, which can't be trusted as certainty";
  return undefined;
}

/** Servers send -9999 for "not among the top tokens", and -Infinity comes back from the cache as null. */
function isReal(logprob: number | null): boolean {
  return logprob !== null && logprob > -9000 && logprob < 0.001;
}

/** The chances of the choices at the token where the reply gives one. */
export function readLetters(reply: Reply, variant: Variant, { question, plan }: Round): LetterReading {
  const { softmaxTemperature, recoversAnswers } = plan;
  if (reply.finish === "refusal") return { reading: [], problem: "refusal" };
  const placeOf = (token: string) => choiceOfToken(token, variant, recoversAnswers);
  const said = () => answerType(question).fromReply(afterThinking(reply.text) ?? "", variant, question);
  const token = decidingToken(reply, variant, placeOf, said);
  const masses = token ? massesAt(token, variant, placeOf) : [];
  const letterMass = sum(masses);
  if (letterMass < MIN_LETTER_MASS) {
    const isCutOff = afterThinking(reply.text) === null || (reply.finish === "length" && reply.tokens?.length !== 1);
    return { reading: [], problem: isCutOff ? "cut-off" : "unreadable", letterMass };
  }
  // Where the model would mostly write something else, such as a refusal, the letters' shares are not scaled up to 1.
  const whole = Math.max(letterMass, recoversAnswers ? MOSTLY : 0);
  const reading = variant.choices.map(({ answer }, index) => {
    const mass = at(masses, index);
    return { answer, probability: mass / whole, ...(mass > 0 && { logLikelihood: Math.log(mass) }) };
  });
  return { reading: atTemperature(reading, softmaxTemperature), letterMass };
}

type PlaceOf = (token: string) => number;

/** The place of the choice that a token names, or -1. Asked for a letter, a model often writes the choice's word. */
function choiceOfToken(text: string, { choices, lettered }: Variant, byWords: boolean): number {
  const bare = text.replace(/^[\s▁Ġ*_("]+|[\s*_.):"]+$/g, "");
  if (lettered && /^[A-Z]$/.test(bare)) return LETTERS.slice(0, choices.length).indexOf(bare);
  const word = bare.toLowerCase();
  const labels = choices.map(({ label, answer }) => (byWords || typeof answer !== "string" ? label.toLowerCase() : ""));
  if (!word || COMMON_OPENING.test(word)) return word ? labels.indexOf(word) : -1;
  // A word can take several tokens. Its start counts only if no other choice starts so.
  const starting = labels.filter((label) => label === word || (byWords && label.startsWith(word)));
  const isEnough = starting.length === 1 && (word.length >= 3 || starting[0] === word);
  return isEnough ? labels.indexOf(at(starting, 0)) : -1;
}

function massesAt(token: ReplyToken, { choices }: Variant, placeOf: PlaceOf): number[] {
  const listed = token.alternatives.some(({ text }) => text === token.text)
    ? token.alternatives
    : [token, ...token.alternatives];
  const masses = choices.map(() => 0);
  for (const { text, logprob } of listed) {
    const index = placeOf(text);
    if (index >= 0 && isReal(logprob)) masses[index] = at(masses, index) + Math.exp(logprob);
  }
  return masses;
}

function decidingToken(reply: Reply, variant: Variant, placeOf: PlaceOf, read: () => unknown): ReplyToken | undefined {
  const tokens = tokensAfterThinking(reply);
  if (tokens.length <= 1) return tokens[0];
  const said = read();
  const namesIt = (token: ReplyToken) => said !== undefined && variant.choices[placeOf(token.text)]?.answer === said;
  const massOf = (token: ReplyToken) => sum(massesAt(token, variant, placeOf));
  let before = "";
  for (const token of tokens) {
    if (!PREAMBLE.test(before)) break;
    // A leading letter counts only if the reply bears it out: in "A map would be needed" it is a word.
    if (namesIt(token) || (placeOf(token.text) < 0 && massOf(token) >= MOSTLY)) return token;
    before += token.text;
  }
  // Once a model has named its choice, it repeats that with certainty. The choice was made where it was least sure.
  const mentions = reply.finish === "length" ? [] : tokens.filter(namesIt);
  return maxBy(mentions, (token) => -Math.exp(token.logprob) / massOf(token));
}

export function tokensAfterThinking({ tokens = [], text }: Reply): ReplyToken[] {
  if (afterThinking(text) === null) return [];
  const written = tokens.map((token) => token.text).join("");
  let skipped = written.length - (afterThinking(written) ?? "").length;
  return tokens.filter((token) => {
    const isThinking = skipped > 0;
    skipped -= token.text.length;
    return !isThinking;
  });
}
