export type PartOfSpeech = "noun" | "verb" | "adj" | "adv";
type Ending = "" | "s" | "ed" | "ing" | "er" | "est";

/** WordNet's rules for taking an ending off: the suffix, and what replaces it. */
const DETACHMENTS: Record<PartOfSpeech, Partial<Record<Ending, string>>> = {
  noun: { s: "s: ses:s xes:x zes:z ches:ch shes:sh ies:y men:man oes:o ves:f ves:fe" },
  verb: { s: "s: es: ies:y", ed: "ed:e ed: ied:y", ing: "ing:e ing: ying:ie" },
  adj: { er: "er: er:e ier:y", est: "est: est:e iest:y" },
  adv: {},
};

/** The WordNet package lacks its lists of exceptions, so these are the commonest, as base:form:other forms. */
const IRREGULAR: Partial<Record<PartOfSpeech, [Ending, string][]>> = {
  noun: [
    [
      "s",
      `child:children foot:feet tooth:teeth mouse:mice goose:geese person:people ox:oxen man:men woman:women
    bacterium:bacteria fungus:fungi nucleus:nuclei phenomenon:phenomena criterion:criteria analysis:analyses`,
    ],
  ],
  verb: [
    [
      "ed",
      `become:became begin:began:begun bite:bit:bitten blow:blew:blown break:broke:broken bring:brought
    build:built buy:bought catch:caught choose:chose:chosen come:came dig:dug draw:drew:drawn drink:drank:drunk
    drive:drove:driven eat:ate:eaten fall:fell:fallen feed:fed feel:felt fight:fought find:found fly:flew:flown
    forget:forgot:forgotten freeze:froze:frozen get:got:gotten give:gave:given go:went:gone grow:grew:grown hang:hung
    hear:heard hide:hid:hidden hold:held keep:kept know:knew:known lead:led leave:left lend:lent lose:lost make:made
    mean:meant meet:met pay:paid ride:rode:ridden rise:rose:risen run:ran say:said see:saw:seen seek:sought sell:sold
    send:sent shake:shook:shaken shoot:shot sing:sang:sung sink:sank:sunk sit:sat sleep:slept speak:spoke:spoken
    spend:spent stand:stood steal:stole:stolen strike:struck swim:swam:swum take:took:taken teach:taught tell:told
    think:thought throw:threw:thrown understand:understood wake:woke wear:wore:worn win:won write:wrote:written
    cut:cut put:put set:set hit:hit let:let`,
    ],
  ],
  adj: [
    ["er", "good:better bad:worse far:farther"],
    ["est", "good:best bad:worst far:farthest"],
  ],
};

function irregularForms(part: PartOfSpeech): { ending: Ending; base: string; forms: string[] }[] {
  return (IRREGULAR[part] ?? []).flatMap(([ending, list]) =>
    list.split(/\s+/).map((entry) => {
      const [base = "", ...forms] = entry.split(":");
      return { ending, base, forms };
    }),
  );
}

/** The dictionary forms that a word may be an inflection of, the word itself first. */
export function baseForms(word: string, part: PartOfSpeech): { base: string; ending: Ending }[] {
  const found = [
    { base: word, ending: "" as Ending },
    ...irregularForms(part).filter(({ forms }) => forms.includes(word)),
  ];
  for (const [ending, rules] of Object.entries(DETACHMENTS[part]) as [Ending, string][]) {
    for (const [suffix = "", replacement] of rules.split(" ").map((rule) => rule.split(":"))) {
      if (!word.endsWith(suffix) || word.endsWith("ss") || word.length < suffix.length + 2) continue;
      const base = word.slice(0, -suffix.length) + replacement;
      found.push({ base, ending });
      if (ending !== "s" && /(.)\1$/.test(base)) found.push({ base: base.slice(0, -1), ending });
    }
  }
  return found;
}

/** Gives a word or phrase the ending of the word that it replaces. */
export function inflect(phrase: string, part: PartOfSpeech, ending: Ending): string {
  if (!ending) return phrase;
  if (part === "adj" && (phrase.length > 6 || phrase.includes(" ")))
    return `${ending === "er" ? "more" : "most"} ${phrase}`;
  const words = phrase.split(" ");
  const head = part === "verb" ? 0 : words.length - 1;
  return words.map((word, index) => (index === head ? inflectWord(word, part, ending) : word)).join(" ");
}

function inflectWord(word: string, part: PartOfSpeech, ending: Ending): string {
  const irregular = irregularForms(part).find((entry) => entry.base === word && entry.ending === ending)?.forms[0];
  if (irregular) return irregular;
  if (ending !== "ing" && /[^aeiou]y$/.test(word)) return `${word.slice(0, -1)}i${ending === "s" ? "es" : ending}`;
  if (ending === "s") return /(s|x|z|ch|sh)$/.test(word) ? `${word}es` : `${word}s`;
  if (word.endsWith("e") && !(ending === "ing" && word.endsWith("ee"))) return word.slice(0, -1) + ending;
  return /^[^aeiou]*[aeiou][^aeiouwxy]$/.test(word) ? word + word.at(-1) + ending : word + ending;
}
