import { sentencesOf } from "../parse/sentences.js";
import { SOURCE, withoutCitations, withoutReferences } from "./citations.js";
import { isCourtesy } from "./courtesy.js";

// These are broad, since all that they can do is send a whole answer to a person. They never take a sentence out of a check.
const DECLINES = new RegExp(
  [
    String.raw`\bI(?: a|['’])m (?:unable|not able|not sure|sorry\W*$)|\bI (?:do not|don['’]t) (?:know|have (?:\w+ ){0,2}(?:information|access|data))\b|\bI have no (?:idea|information|way)\b`,
    String.raw`\bI (?:cannot|can['’]t|could not|couldn['’]t|won['’]t|was unable to) (?:\w+ly )?(?:answer|provide|find|determine|help|assist|say|tell|give|confirm|verify|share|comply)\b`,
    String.raw`\b(?:unable to|not possible to|impossible to|we cannot|we can['’]t) (?:answer|determine|say|(?:provide|find) (?:\w+ ){0,2}(?:answer|information|response))\b|\bcannot be (?:answered|determined)\b`,
    String.raw`\b(?:passages?|context|documents?|sources?|texts?)(?: \d| provided| given)? (?:do|does|did)(?: not|n['’]t) (?:\w+ly )?(?:provide|contain|mention|say|specify|state|include|give|address|answer)\b`,
    String.raw`\b(?:not (?:\w+ed |given |found |available )?|no (?:\w+ )?(?:information|mention)\b[^,;]{0,100} )in ${SOURCE}\b`,
    `^none of ${SOURCE} `,
    String.raw`^(?:unknown|n/a|no idea|not sure|(?:there is )?(?:not enough|insufficient|no) information(?: available)?)\W*$`,
  ].join("|"),
  "i",
);
/** What follows these words is asserted, even in a sentence that starts by declining. */
const TURN = /(?:\b(?:but|although|though|which means)|;|, (?:so|and|yet|therefore|meaning)| [-–—]),? (?=\S+ \S+ \S)/i;

/** Sending the reader elsewhere is a part of declining. */
const REFERS =
  /^(?:however, )?(?:please|you (?:could|can|may|might|should)(?: want to)?|I(?: would|['’]d)? (?:recommend|suggest)) (?:consult|contact|check|ask|refer|try|provid)/i;

/** Whether a reply does nothing but decline to answer. */
export function onlyDeclines(reply: string): boolean {
  const text = withoutReferences(reply);
  const parts = sentencesOf(text).flatMap(({ start, end }) =>
    text.slice(start, end).replace(/[*_]/g, "").replace(/\s+/g, " ").split(TURN),
  );
  // Someone else's quoted words are no refusal.
  const declines = (part: string) => DECLINES.test(part.replace(/["“][^"”]*["”]/g, ""));
  const saysNothing = (part: string) =>
    !/[\p{L}\p{N}]/u.test(part) || /[:?]$/.test(part) || REFERS.test(part) || isCourtesy(part);
  return parts.some(declines) && parts.every((part) => declines(part) || saysNothing(withoutCitations(part)));
}
