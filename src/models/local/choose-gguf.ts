import { inputError } from "../../core/errors.js";
import { groupBy } from "../../util/lists.js";
import type { HubFile } from "./hub.js";

/** Projectors, importance matrices and draft models are named like the model that they serve. */
const SIDE_FILE = /mmproj|imatrix|(?:^|\/)(?:mtp|eagle3|dflash|dspark)[-/]/i;
const BY_PREFERENCE = ["q8_0", "q4_k_m"];

/** The parts of one GGUF model, or none if the repository has only safetensors. */
export function chooseGguf(files: HubFile[], wanted: string | undefined, repo: string): HubFile[] {
  const ggufs = files.filter(({ path }) => path.endsWith(".gguf"));
  const models = groupBy(ggufs, ({ path }) => modelOf(path));
  const all = [...models.keys()];
  // Some publishers put "imatrix" in the name of every model that was made with one.
  const main = all.filter((name) => !SIDE_FILE.test(name.replace(/imatrix(?=.*q\d)|(?<=q\d.*)imatrix/i, "")));
  if (main.length === 0 && !wanted) return [];
  const choices = wanted
    ? [all.filter((name) => name === modelOf(wanted)), ...matches(main, modelOf(wanted))]
    : [...BY_PREFERENCE.flatMap((quantisation) => matches(main, quantisation)), main];
  const [chosen, ...others] = choices.find(({ length }) => length > 0) ?? [];
  const listed = (names: string[]) => names.map((name) => `${name}.gguf`).join(", ") || "none";
  if (!chosen) throw inputError(`${repo} has no GGUF file that matches "${wanted}". It has: ${listed(main)}.`);
  if (others.length > 0)
    throw inputError(
      `Several files of ${repo} would do: ${listed([chosen, ...others])}. Name one, as in hf:${repo}:${chosen}.gguf.`,
    );
  return (models.get(chosen) ?? []).sort((a, b) => a.path.localeCompare(b.path));
}

function modelOf(path: string): string {
  return path.replace(/(-\d{5}-of-\d{5})?\.gguf$/, "");
}

/** The names that end in these words, then those that hold them. F16 is not BF16, and Q6_K is not Q6_K_L. */
function matches(names: string[], words: string): string[][] {
  const text = words.replace(/\W/g, "\\$&");
  return [`(?:^|[-._/])${text}$`, `(?:^|[-._/])${text}[-./]`].map((pattern) =>
    names.filter((name) => new RegExp(pattern, "i").test(name)),
  );
}
