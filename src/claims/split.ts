import type { Span } from "../core/result.js";
import { sentencesOf } from "../parse/sentences.js";
import { termsOf } from "./passages.js";

/** A sentence of an answer that says something which could be false. */
export interface Statement extends Span {
  /** What is checked: its words without Markdown and without talk of the source. */
  says: string;
}

const SOURCE = String.raw`(?:the |these |this |your )?(?:(?:provided|given|above|available|retrieved|supplied) )?(?:passages?|context|documents?|sources?|texts?|information)(?: \d+(?:(?:,|,? and|,? &) (?:passage )?\d+)*)?(?: (?:provided|given|above))?(?: in the (?:\w+ )?passages?)?`;
const SAYS =
  "states?|says?|mentions?|notes?|explains?|suggests?|indicates?|recommends?|describes?|discuss(?:es)?|lists?";
/** "According to the passages" and its like. The source doesn't speak of itself, so they would look unsupported. */
const ATTRIBUTION = new RegExp(
  [
    String.raw`(?:^(?:\w+, )?)(?:based (?:solely )?on|according to|from|in) ${SOURCE}[,:] *`,
    String.raw`(?:^(?:\w+, )?|(?<=: ))${SOURCE} (?:also |\w+ly )?(?:${SAYS})(?: that|:)? `,
    String.raw`^passages? \d+(?:: *|$)`,
    `,? (?:(?:as )?(?:mentioned|stated|described|provided) in|according to|based on) ${SOURCE}(?=[,.:]|$)`,
  ].join("|"),
  "gi",
);
/** "(Passage 2)" or "[2]", but not the list in "the result is [2, 3]". */
const CITATION =
  /\s?[([](?:see |from |source: )?(?:passages?|sources?|documents?) ?\d[^)\]]{0,40}[)\]]|(?<=\p{L}{3}|[\d.,)\]%])(?<!\b(?:are|was|were|list|array|returns?|gives?|equals?|becomes?|from|and))\s?\[\d\d?(?:, ?\d\d?)*\](?=[.,;[]|$)/giu;

const DECLINES = new RegExp(
  [
    String.raw`\bI(?: a|['’])m (?:unable|not able|not sure|sorry\W*$)|\bI (?:do not|don['’]t) (?:know|have (?:\w+ )?(?:information|access|data))\b`,
    String.raw`\bI (?:cannot|can['’]t|could not|couldn['’]t) (?:\w+ly )?(?:answer|provide|find|determine|help|assist|say|tell|give|confirm|verify)\b`,
    String.raw`\b(?:unable|not possible|impossible) to (?:answer|determine|provide|say)\b|\bcannot be (?:answered|determined)\b`,
    String.raw`\b(?:passages?|context|documents?|sources?|texts?)(?: \d| provided| given)? (?:do|does|did)(?: not|n['’]t) (?:\w+ly )?(?:provide|contain|mention|say|specify|state|include|give|address|answer)\b`,
    String.raw`\b(?:not (?:\w+ed |given |found |available )?|no (?:\w+ )?(?:information|mention)\b[^,;]{0,100} )in ${SOURCE}\b`,
    `^none of ${SOURCE} `,
    String.raw`^(?:unknown|n/a|no idea|not sure|(?:there is )?(?:not enough|insufficient|no) information(?: available)?)\W*$`,
  ].join("|"),
  "i",
);
/** What follows these words is asserted, even in a sentence that starts by declining. */
const TURN =
  /(?:\b(?:but|although|though|because|which means)|;|, (?:so|and|yet|therefore|meaning)| [-–—]),? (?=\S+ \S+ \S)/i;
const COURTESY =
  /^(?:(?:sure|certainly|of course|okay|great question|enjoy|good luck|thank you|thanks|(?:I )?hope (?:this|that) helps(?: you)?)\W*$|(?:(?:please )?let me know if|feel free to (?:ask|reach out)|I(?:['’]d| would) be happy to help)\D*$)/i;
/** The words with which a line announces what follows it. */
const ANNOUNCING = termsOf(`here sure brief answer question steps follow following guide main key some several include
  various different ways list summary general methods options tips instructions correct therefore how what`);
/** A sentence that only says what a passage is about. */
const ABOUT_SOURCE =
  /^(?:\w+, )?(?:the \w+ passage|passages? \d(?:,? (?:and )?\d)*) (?:also )?(?:provides?|repeats?|gives?)\D*$/i;

/** The claims of an answer. A refusal or a courtesy is none, and nor is a heading that says nothing of its own. */
export function claimsOf(answer: string, question = ""): Statement[] {
  const asked = termsOf(question);
  return sentencesOf(answer).flatMap((span) => {
    const says = assertedPart(plainWords(answer.slice(span.start, span.end)));
    if (!/[\p{L}\p{N}]/u.test(says) || COURTESY.test(says) || ABOUT_SOURCE.test(says)) return [];
    const leadsIn =
      /[:：?？]$/.test(says) || /(?:^|\n)#+ +$/.test(answer.slice(Math.max(0, span.start - 9), span.start));
    return leadsIn && !saysMore(says, asked) ? [] : [{ ...span, says }];
  });
}

/** Whether a heading or a lead-in brings a number, a name or a statement that the question didn't. */
function saysMore(line: string, asked: Set<string>): boolean {
  const news = (text: string) => [...termsOf(text)].filter((term) => !asked.has(term) && !ANNOUNCING.has(term));
  // In a short heading, capitals mark no names.
  const isShort = line.split(" ").length <= 4;
  const particulars = line.match(isShort ? /\d\S*/g : /\d\S*|(?<= )\p{Lu}\S*/gu)?.join(" ") ?? "";
  return news(particulars).length > 0 || news(line).length > (isShort ? 3 : TURN.test(line) ? 0 : 2);
}

/** Whether a reply does nothing but decline to answer. */
export function onlyDeclines(reply: string): boolean {
  return DECLINES.test(reply) && claimsOf(reply).length === 0;
}

function plainWords(sentence: string): string {
  const unmarked = sentence.replace(/\*\*|`/g, "").replace(/\s+/g, " ");
  return unmarked.replace(CITATION, "").replace(ATTRIBUTION, "").trim();
}

function assertedPart(sentence: string): string {
  // Someone else's quoted words are no refusal.
  const declines = (part: string) => DECLINES.test(part.replace(/["“][^"”]*["”]/g, ""));
  return declines(sentence)
    ? sentence
        .split(TURN)
        .filter((part) => !declines(part))
        .join(" ")
    : sentence;
}
