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
const CITATION =
  /\s?[([](?:(?:see |from |source: )?(?:passages?|sources?|documents?) ?\d[^)\]]{0,40}[)\]]|\d\d?(?:, ?\d\d?)*\])/gi;

const DECLINES = new RegExp(
  [
    String.raw`\bI(?: a|['’])m (?:unable|not able|not sure|sorry)\b|\bI (?:do not|don['’]t) (?:know|have)\b|\bI (?:cannot|can['’]t|could not|couldn['’]t)\b`,
    String.raw`\b(?:unable|not possible|impossible) to (?:answer|determine|provide|say)\b|\bcannot be (?:answered|determined)\b`,
    String.raw`\b(?:passages?|context|documents?|sources?|texts?)(?: \d| provided| given)? (?:do|does|did)(?: not|n['’]t) (?:\w+ly )?(?:provide|contain|mention|say|specify|state|include|give|address|answer)\b`,
    String.raw`\b(?:not (?:\w+ed |given |found |available )?|no (?:\w+ )?(?:information|mention)\b[^,;]{0,100} )in ${SOURCE}\b`,
    `^none of ${SOURCE} `,
    String.raw`^(?:unknown|n/a|no idea|not sure|(?:there is )?(?:not enough|insufficient|no) information(?: available)?)\W*$`,
  ].join("|"),
  "i",
);
/** What follows these words is asserted, even in a sentence that starts by declining. */
const TURN = /(?:\bbut|;|\balthough|\bthough),? (?=\S+ \S+ \S)/i;
const COURTESY =
  /^(?:(?:sure|certainly|of course|okay|great question|enjoy|good luck|thank you|thanks)\W*$|(?:I )?hope (?:this|that) helps|(?:please )?let me know\b|feel free to\b|I(?:['’]d| would) be happy to help)/i;
/** A sentence that only says what a passage is about. */
const ABOUT_SOURCE =
  /^(?:\w+, )?(?:the \w+ passage|passages? \d(?:,? (?:and )?\d)*) (?:also )?(?:provides?|repeats?|gives?)\D*$/i;

/** The claims of an answer. A refusal or a courtesy is none, and nor is a heading that brings no new name or number. */
export function claimsOf(answer: string, question = ""): Statement[] {
  const asked = termsOf(question);
  return sentencesOf(answer).flatMap((span) => {
    const says = assertedPart(plainWords(answer.slice(span.start, span.end)));
    if (!/[\p{L}\p{N}]/u.test(says) || COURTESY.test(says) || ABOUT_SOURCE.test(says)) return [];
    const leadsIn =
      /[:：?？]$/.test(says) || /(?:^|\n)#+ +$/.test(answer.slice(Math.max(0, span.start - 9), span.start));
    return leadsIn && [...particularsOf(says)].every((term) => asked.has(term)) ? [] : [{ ...span, says }];
  });
}

/** Its numbers and names. In a short heading, capitals mark no names. */
function particularsOf(sentence: string): Set<string> {
  const pattern = sentence.split(" ").length <= 4 ? /\d\S*/g : /\d\S*|(?<= )\p{Lu}\S*/gu;
  return termsOf(sentence.match(pattern)?.join(" ") ?? "");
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
