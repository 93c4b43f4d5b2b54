const setOf = (words: string) => new Set(words.trim().split(/\s+/));

export const STOP_WORDS = setOf(`
  a about above after again against all also am an and any are as at be because been before being below between both
  but by can could did do does doing down during each few for from further had has have having he her here hers herself
  him himself his how i if in into is it its itself just may me might more most much must my myself no nor not now of
  off on once only or other our ours out over own same shall she should so some such than that the their theirs them
  themselves then there these they this those through to too under until up very was we were what when where which
  while who whom whose why will with would you your yours many`);

export const NEGATIONS = setOf(`
  no not never none nothing nobody nowhere neither nor cannot without except unless hardly barely scarcely false
  incorrect untrue`);

/** Words that stand for a number or do arithmetic. */
export const NUMBER_WORDS = setOf(`
  zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen
  eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred thousand million billion trillion dozen
  half halves third thirds quarter quarters fourth fifth first second last once twice thrice double triple doubles
  triples plus minus times divided multiplied squared cubed percent per each every more less fewer most least than`);

/** Common in English and rare in other languages, unlike "a", "in" or "was". */
const TELLTALES = setOf(`
  the of and to is are were be does did what which who how why when where that this with for from it you he she they
  many much has have can would there my`);

export function isEnglish(text: string): boolean {
  const words = text.toLowerCase().match(/\p{L}+/gu) ?? [];
  const telltales = words.filter((word) => TELLTALES.has(word)).length;
  const foreign = words.filter((word) => /[^a-z]/.test(word)).length;
  return telltales >= Math.max(1, words.length * 0.12) && telltales > foreign;
}
