import { SOURCE } from "./citations.js";

const TELLS = String.raw`(?:\w+ly )?(?:provide|contain|mention|say|specify|state|include|give|address|discuss)s?`;
const SAYS_NOTHING_OF = new RegExp(
  String.raw`^(?:(?:\w+, |(?:please )?note that |unable to answer: )?${SOURCE} (?:do|does)(?: not|n['’]t) ${TELLS}|none of ${SOURCE} ${TELLS}|(?:\w+, )?there is no (?:mention|information)(?=.* in ${SOURCE}\.?$)) (.+)`,
  "i",
);
/** These bring a statement of its own into the sentence. */
const STATES_MORE =
  /[;:\d(—–]| - |, (?:and|or) (?:the|an?|it|we|you|they) |\b(?:that|which|but|so|as|since|because|though|although|yet|therefore|meaning|we|you|will|must|always)\b/i;
const FILLER = /\b(?:any|specific|other|further|information|details?|anything|regarding|related)\b/gi;

/** If a claim says only that the source is silent on a subject, that subject. */
export function subjectOfSilence(claim: string): string | undefined {
  const subject = SAYS_NOTHING_OF.exec(claim)?.[1]?.replace(new RegExp(` in ${SOURCE}\\.?$`), "");
  return subject === undefined || STATES_MORE.test(subject.replaceAll("such as", ""))
    ? undefined
    : subject.replace(FILLER, "");
}
