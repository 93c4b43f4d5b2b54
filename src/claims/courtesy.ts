import { SOURCE } from "./citations.js";
import { termsOf } from "./terms.js";

/** Words that may come before a courtesy, or stand alone. */
const ASIDE =
  /^(?:(?:and|but|however|therefore|unfortunately|without (?:more|further|additional) information|so|oh|please|just|sure(?: thing)?|certainly|of course|absolutely|ok(?:ay)?)(?: |$))*/;
/** How a courtesy starts. */
const OPENING =
  /^(?:hello|hi|hey|greetings|dear|good (?:morning|afternoon|evening|day|luck|question)|(?:that(?: is|'s) an? |what an? )?(?:great|good|excellent|interesting) question|i can help|no problem|you(?: are|'re) welcome|(?:many )?thanks?|enjoy|cheers|(?:good)?bye|take care|(?:best|kind|warm) (?:regards|wishes)|regards|sincerely|best of luck|all the best|have an? \w+ (?:day|evening|weekend|one)|(?:i |we )?(?:really )?hope|let (?:me|us) know|feel free|(?:do not|don't) hesitate|(?:if|should) (?:you|there)|is there|do you have|would you like|(?:can|could) you|how (?:else )?(?:can|may) i|(?:(?:i|we)(?: am| are|'m|'re|'d be| would be|'ll be| will be) )?(?:so |very |more than |always )?(?:happy|glad|sorry|here (?:to help|if))|(?:i|we) apologi[sz]e|(?:my )?apologies)\b/;
/** All the words that may follow. They are about the conversation, so none of them can make a promise or state a fact. */
const POLITE_WORDS = new Set(
  `a an the this that it these there is are was be been have has had do can could would will may i me my we us our you your i'm i'd
  i'll you'd there's that's to for with of on in about and or if so out any anything anytime other else more further additional again
  some something very much really all please just know let ask asking asked reach reaching contact contacting getting touch feel don't
  hesitate question questions query queries concerns follow-up help helps helped helpful useful assist assistance need needs want like
  answer answers answered clarify clarifies clarification explain elaborate rephrase provide give share tell information info detail
  details context happy glad hope clear clears things up today everyone patience understanding message inconvenience confusion hear
  find found what looking meal day rest`.split(/\s+/),
);
/** Stock phrases for having no answer, which name no subject. */
const NO_ANSWER = new RegExp(
  `^(?:i (?:do not|don't) know|(?:i(?: am|'m) )?not sure|(?:(?:i(?: am|'m)|it is) )?unable to (?:answer|provide an? (?:\\w+ )?answer)|i (?:cannot|can't) (?:answer|help with|say|tell))(?: (?:that|this|it|(?:the|this|that|your) question))?(?: with (?:confidence|certainty))?(?: (?:based on|from|with) ${SOURCE})?$`,
);

/** Whether the whole of a sentence is a greeting, thanks, an apology or an offer to say more. */
export function isCourtesy(sentence: string, question = ""): boolean {
  const clauses = sentence
    .replace(/^((?:Hello|Hi|Hey|Dear|Thanks|Thank you),?) \p{Lu}\p{Ll}+(?=[!,.]?$)/u, "$1")
    .replaceAll("’", "'")
    .toLowerCase()
    .split(/[,;:!.?]| [-–—] |—/)
    .map((clause) =>
      clause
        .replace(/[^\p{L}\p{N}\p{Sc}%'-]+/gu, " ")
        .trim()
        .replace(ASIDE, ""),
    );
  return clauses.every((clause) => {
    if (clause === "" || NO_ANSWER.test(clause)) return true;
    if (!OPENING.test(clause)) return false;
    // "Questions about the mill" says nothing new if the mill is what was asked about.
    const [, rest = "", subject = ""] = /^(.*?)(?: (?:about|regarding) (.*))?$/.exec(clause.replace(OPENING, "")) ?? [];
    const isPolite = (word: string) => !word || POLITE_WORDS.has(word);
    const isAsked = (word: string) => isPolite(word) || [...termsOf(word)].every((term) => termsOf(question).has(term));
    return rest.split(" ").every(isPolite) && subject.split(" ").every(isAsked);
  });
}
