import { SOURCE } from "./citations.js";

const TELLS = String.raw`(?:\w+ly )?(?:provide|contain|mention|say|specify|state|include|give|address|discuss|answer)s?`;
const TOLD = String.raw`(?:\w+ly )?(?:provided|mentioned|specified|stated|included|given|addressed|discussed|explained|found|available)`;
const ASIDE = String.raw`^(?:\w+, |(?:please )?note(?: that|:) |unable to answer[:,] )*`;
const FORMS = [
  `${SOURCE} (?:do|does|did)(?: not|n['’]t) ${TELLS} (.+)`,
  `none of ${SOURCE} ${TELLS} (.+)`,
  `there is no (?:\\w+ )?(?:mention|information) (.*?) ?in ${SOURCE}(.*)`,
  `(.+) (?:is|are|was|were) not ${TOLD} in ${SOURCE}\\.?$`,
].map((form) => new RegExp(ASIDE + form, "i"));
/** These bring a statement of its own into the sentence. */
const STATES_MORE =
  /[;:\d(—–]| - |, (?:and|or) (?:the|an?|it|we|you|they) |\b(?:that|which|but|so|as|since|because|though|although|yet|therefore|meaning|we|you|will|must|always)\b/i;
const FILLER = /\b(?:any|specific|other|further|information|details?|anything|regarding|related)\b/gi;

/** If a claim says only that the source is silent on a subject, that subject. */
export function subjectOfSilence(claim: string): string | undefined {
  const subject = FORMS.map((form) => form.exec(claim)?.slice(1).join(" ")).find(Boolean);
  if (subject === undefined || STATES_MORE.test(subject.replaceAll("such as", ""))) return undefined;
  return subject.replace(FILLER, "");
}

/** "The notes don't name its owner, but it shut in 1931" as its two statements, which are checked in different ways. */
export function apartFromSilence(claim: string): string[] {
  const [, first = "", second = ""] = /^(.+?)[,;] (?:but|so|although|therefore|however),? (.+)/.exec(claim) ?? [];
  return subjectOfSilence(first) === undefined ? [claim] : [first, second];
}
