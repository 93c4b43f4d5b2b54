import { LETTERS } from "../core/limits.js";
import { at, sum } from "../core/lists.js";
import type { Reply, ReplyToken } from "../core/model.js";
import { atTemperature } from "../core/pool.js";
import type { Choice, Variant } from "../core/question.js";
import type { Evidence } from "../core/result.js";
import { afterThinking } from "../core/thinking.js";
import { extractChoice } from "../parse/choice.js";

type LetterReading = Pick<Evidence, "reading" | "problem" | "letterMass">;

/** Letters that hold less than this in all say nothing: the model was about to write something else. */
const MIN_LETTER_MASS = 0.1;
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

/** The chances of the letters at the token where the reply gives its choice. */
export function readLetters(reply: Reply, variant: Variant, softmaxTemperature: number): LetterReading {
  if (reply.finish === "refusal") return { reading: [], problem: "refusal" };
  const token = decidingToken(reply, variant);
  const masses = token ? letterMasses(token, variant.choices) : [];
  const letterMass = sum(masses);
  if (letterMass < MIN_LETTER_MASS) {
    const isCutOff = afterThinking(reply.text) === null || (reply.finish === "length" && reply.tokens?.length !== 1);
    return { reading: [], problem: isCutOff ? "cut-off" : "unreadable", letterMass };
  }
  const reading = variant.choices.map(({ answer }, index) => {
    const mass = at(masses, index);
    return { answer, probability: mass / letterMass, ...(mass > 0 && { logLikelihood: Math.log(mass) }) };
  });
  return { reading: atTemperature(reading, softmaxTemperature), letterMass };
}

function choiceOfToken(text: string, choices: Choice[]): number {
  const bare = text.replace(/^[\s▁Ġ*_("]+|[\s*_.):"]+$/g, "");
  if (bare.length === 1) return LETTERS.slice(0, choices.length).indexOf(bare);
  // Asked for a letter, a model often answers a yes-or-no question with the word.
  return choices.findIndex(
    ({ label, answer }) => typeof answer === "boolean" && label.toLowerCase() === bare.toLowerCase(),
  );
}

function letterMasses(token: ReplyToken, choices: Choice[]): number[] {
  const listed = token.alternatives.some(({ text }) => text === token.text)
    ? token.alternatives
    : [token, ...token.alternatives];
  const masses = choices.map(() => 0);
  for (const { text, logprob } of listed) {
    const index = choiceOfToken(text, choices);
    if (index >= 0 && isReal(logprob)) masses[index] = at(masses, index) + Math.exp(logprob);
  }
  return masses;
}

function decidingToken(reply: Reply, variant: Variant): ReplyToken | undefined {
  const tokens = tokensAfterThinking(reply);
  if (tokens.length <= 1) return tokens[0];
  const said = extractChoice(afterThinking(reply.text) ?? "", variant);
  const named = (token: ReplyToken) => variant.choices[choiceOfToken(token.text, variant.choices)];
  let before = "";
  for (const token of tokens) {
    if (!PREAMBLE.test(before)) break;
    // A leading letter counts only if the reply bears it out: in "A map would be needed" it is a word.
    if (named(token) && named(token) === said) return token;
    if (!named(token) && sum(letterMasses(token, variant.choices)) >= 0.5) return token;
    before += token.text;
  }
  return said && reply.finish !== "length" ? tokens.findLast((token) => named(token) === said) : undefined;
}

function tokensAfterThinking({ tokens = [], text }: Reply): ReplyToken[] {
  if (afterThinking(text) === null) return [];
  const written = tokens.map((token) => token.text).join("");
  let skipped = written.length - (afterThinking(written) ?? "").length;
  return tokens.filter((token) => {
    const isThinking = skipped > 0;
    skipped -= token.text.length;
    return !isThinking;
  });
}
