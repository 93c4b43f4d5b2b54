import { wordsOf } from "./own-words.js";

export const YES = "yes true ja oui sí sì si sim да так tak evet 是 是的 对 はい 예 네 نعم हाँ".split(" ");
export const NO = "no false nein nee nej non não нет ні nie hayır 否 不是 不 いいえ 아니요 لا नहीं".split(" ");
const AFFIRMS = [...YES, ..."correct accurate wahr richtig vrai verdadero".split(" ")];
const DENIES = [...NO, ..."incorrect inaccurate untrue wrong falsch faux fausse falso falsa".split(" ")];
const NEGATED = / (?:not|t|nicht|pas|no es) (?:\S+ )?\S+ $/;
/** The speaker says what they will do, and not what they hold to be so. */
const OF_ITSELF = / (?:i|me|we|let s|happy|glad|ich|je) (?!.*(?:think|believe|agree|say) )/;
/** "Of course", where "it is" would answer. */
const SAYS_NOTHING = /^ (?!(?:it|they|he|she|there|that|this) )(?:\S+ ){1,2}$/;

/** Whether a yes or a no may be only a way to open the reply, given all that follows it. */
export function onlyOpens(label: string, rest: string): boolean {
  const word = wordsOf(label).trim();
  if (!YES.includes(word) && !NO.includes(word)) return false;
  const [same, opposite] = YES.includes(word) ? [AFFIRMS, DENIES] : [DENIES, AFFIRMS];
  const clausesOf = (marks: RegExp) => rest.split(marks).flatMap((text) => (/\p{L}/u.test(text) ? wordsOf(text) : []));
  const [first = "", next] = clausesOf(/[.!?。\n]/);
  const endsInOpposite = (clause: string) =>
    (NEGATED.test(clause) ? same : opposite).some((verdict) => clause.endsWith(` ${verdict} `));
  const isCourteous = OF_ITSELF.test(first) || (next !== undefined && SAYS_NOTHING.test(first));
  return (isCourteous && !/^[.*]*\n/.test(rest)) || clausesOf(/[.!?。\n,;:(]| (?=because|since)/).some(endsInOpposite);
}
