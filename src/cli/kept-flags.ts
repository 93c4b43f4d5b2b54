// What scored rows keep of the flags of `score`, and how `tune` goes on from those.
import { inputError, option } from "../core/errors.js";
import { type Method, methodSchema } from "../core/method.js";
import type { ColumnOptions } from "../files/items.js";
import { tidyFields } from "../questions/fields.js";
import { tidyPrompt } from "../questions/slots.js";
import { isTemplate } from "../questions/system.js";
import { withTaskAsOptions } from "../questions/task.js";
import type { Setup } from "../records/setup.js";
import { defined } from "../util/lists.js";
import { fingerprint } from "../util/random.js";
import type { AskingFlags, Settings } from "./settings.js";

/** The flags that shape a score, besides those that are named like a method's fields. */
const SHAPING = `model panel judge rewriter reasoningEffort replyStart profile replies template writeTemplates grouping
  type labels multiple scale instruction system context attach examples schema fields`.split(/\s+/);
const COLUMNS = [
  "questionColumn",
  "choicesColumns",
  "contextColumn",
  "attachColumn",
  "answerColumn",
  "confidenceColumn",
] as const;

export function flagsToKeep(flags: AskingFlags & ColumnOptions): Pick<Setup, "flags" | "columns"> {
  // A --no- flag is true unless it is given.
  const isGiven = ([name, value]: [string, unknown]) =>
    !(["protect", "grouping", "noneOfThese"].includes(name) && value);
  const shaping = Object.entries(flags).filter(([name]) => SHAPING.includes(name) || name in methodSchema.shape);
  return {
    flags: Object.fromEntries(shaping.filter(isGiven).map(([name, value]) => [name, fingerprint(value)])),
    columns: defined(Object.fromEntries(COLUMNS.map((name) => [name, flags[name]]))),
  };
}

/** Whether a flag only says what holds for the scored rows already, or what may vary in their system prompts. */
export function leavesScores(
  name: string,
  { system, fields }: Pick<Settings, "system" | "fields">,
  { task }: Setup,
): boolean {
  if (name === "system") return isTemplate(system) || tidyPrompt(system ?? "") === tidyPrompt(task.system ?? "");
  return name === "fields" && String(tidyFields(fields ?? [])) === String(task.fields);
}

/** The method's fields that are set by a flag of another name. */
const FIELD_OF_FLAG: Record<string, keyof Method> = {
  replies: "reasoning",
  template: "templates",
  grouping: "group",
  candidates: "propose",
};

/** The settings for asking scored rows again. What the flags leave unsaid stays as it was when the rows were scored. */
export function continuing(settings: Settings, { task, method, flags = {} }: Setup): Settings {
  const lost = (["context", "examples", "attach"] as const).find((name) => flags[name] && !settings[name]);
  if (lost) throw inputError(`The rows were scored with ${option(lost)}, which they don't hold. Give it again.`);
  if (settings.profile) return settings;
  const fields = Object.keys(flags).map((flag) => FIELD_OF_FLAG[flag] ?? (flag as keyof Method));
  const isSame = [undefined, method.name].includes(settings.method.name);
  const kept = [...(isSame ? ["name" as const, ...fields] : []), "claims", "sourced"] as const;
  const earlier = defined(Object.fromEntries(kept.map((field) => [field, method[field]])));
  // Where each row has its own choices, the file says what kind of question they make.
  const ownChoices = ["choice", "multiple"].includes(task.type) && !task.choices;
  const form = ownChoices && { type: settings.type, multiple: task.type === "multiple" || settings.multiple };
  return defined({ ...withTaskAsOptions(settings, { task }), ...form, method: { ...earlier, ...settings.method } });
}
