import { messageOf, unsupported } from "../core/errors.js";
import { baseForms, inflect, type PartOfSpeech } from "./inflection.js";

const PARTS: PartOfSpeech[] = ["noun", "verb", "adj", "adv"];
const MAX_REMEMBERED = 20_000;

const remembered = new Map<string, string[]>();
/** From "noun dog" to the other words of each of its senses, commonest first. The build writes it from WordNet. */
let dictionary: Record<string, string[][]> | undefined;

/** The file is read on first use, and through `getBuiltinModule`, so that bundles of the main entry hold no file access. */
function sensesOf(lemma: string, part: PartOfSpeech): string[][] {
  try {
    if (!dictionary) {
      const root = process
        .getBuiltinModule("node:module")
        .createRequire(import.meta.url)
        .resolve("howsure/package.json");
      const packed = process
        .getBuiltinModule("node:fs")
        .readFileSync(root.replace(/package\.json$/, "dist/wordnet.json.gz"));
      dictionary = JSON.parse(process.getBuiltinModule("node:zlib").gunzipSync(packed).toString());
    }
    return dictionary?.[`${part} ${lemma}`] ?? [];
  } catch (error) {
    const cause = messageOf(error).split("\n")[0];
    throw unsupported(`Synonyms need a file of howsure's package (${cause}). Use a method without them.`);
  }
}

/** WordNet's synonyms of a word, inflected like it, from the commonest `senses` senses of each part of speech. */
export function synonymsOf(word: string, senses = Infinity): string[] {
  const lower = word.toLowerCase();
  // To WordNet, a lone letter is a symbol: "s" would become "sulphur".
  if (!/^[a-z]{2,}$/.test(lower)) return [];
  const key = `${lower} ${senses}`;
  if (remembered.size > MAX_REMEMBERED) remembered.clear();
  const synonyms = remembered.get(key) ?? lookUp(lower, senses);
  remembered.set(key, synonyms);
  return synonyms;
}

function lookUp(word: string, senses: number): string[] {
  const synonyms = PARTS.flatMap((part) => {
    const form = baseForms(word, part).find(({ base }) => sensesOf(base, part).length > 0);
    if (!form) return [];
    return sensesOf(form.base, part)
      .slice(0, senses)
      .flat()
      .map((synonym) => inflect(synonym, part, form.ending));
  });
  return [...new Set(synonyms)].filter((synonym) => synonym.toLowerCase() !== word);
}
