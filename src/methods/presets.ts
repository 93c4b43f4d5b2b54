import { inputError, quote } from "../core/errors.js";
import { own } from "../core/json.js";
import { LETTERS } from "../core/limits.js";
import { defined } from "../core/lists.js";
import { type Method, type MethodSpec, methodSchema } from "../core/method.js";
import { METHOD_NAMES } from "../core/names.js";
import type { QuestionType } from "../core/question.js";
import { validate } from "../core/validate.js";

type Settings = Partial<Method>;

const DEFAULTS: Omit<Method, "name"> = {
  n: 5,
  vary: [],
  read: "vote",
  pool: "mean",
  temperature: 0.7,
  softmaxTemperature: 1,
  reasoning: true,
  magnitude: 0.2,
  operations: 2,
  language: "French",
  protect: true,
  englishOnly: false,
  shots: 4,
  shortlist: 4,
  candidates: 5,
  group: "all",
  noneOfThese: true,
  asPublished: false,
};

/** At temperature 1, log-probabilities are the same whether or not a server applies the temperature to them. */
const BY_LETTERS: Settings = { read: "letters", reasoning: false, temperature: 1 };
const CAPE: Settings = { ...BY_LETTERS, n: 8, vary: ["template", "order", "example-selection", "example-order"] };
const BASELINE: Settings = { temperature: 1, reasoning: false };

const PRESETS: Record<Exclude<(typeof METHOD_NAMES)[number], "auto">, Settings> = {
  sampling: {},
  paraphrase: { vary: ["paraphrase"], temperature: 0 },
  synonym: { vary: ["synonym"] },
  swap: { vary: ["swap"] },
  delete: { vary: ["delete"] },
  insert: { vary: ["insert"] },
  backtranslate: { vary: ["backtranslate"] },
  randaugment: { vary: ["randaugment"] },
  autoaugment: { vary: ["autoaugment"] },
  cape: CAPE,
  single: { ...BY_LETTERS, n: 1 },
  "self-contrast": { ...CAPE, propose: "distinct" },
  "p-true": { ...BASELINE, pool: "p-true" },
  entropy: { ...BASELINE, pool: "entropy" },
  "normalized-entropy": { ...BASELINE, pool: "normalized-entropy" },
  "semantic-entropy": { ...BASELINE, pool: "semantic-entropy" },
  stated: { ...BASELINE, pool: "stated", n: 1, temperature: 0 },
};

const BALANCED: Settings = { ...BY_LETTERS, read: "auto", n: "balanced", vary: ["rotation", "template"] };

const AUTO: Record<QuestionType, Settings> = {
  choice: { ...BALANCED, shortlistAbove: 10 },
  boolean: BALANCED,
  // No synonyms: they would need WordNet's files, which a serverless bundle lacks.
  number: { vary: ["delete", "template"], magnitude: 0.1, englishOnly: true },
  text: { ...BALANCED, propose: "distinct", group: "overlapping" },
  // No edits: the fields are copied from the very words that an edit would change.
  json: { vary: ["template"], reasoning: false },
};

export function toSettings(spec: MethodSpec | undefined): Settings {
  return typeof spec === "string" ? { name: spec } : defined(spec ?? {});
}

/** The whole method for a question of this type: its preset, with the user's settings on top. */
export function resolveMethod(spec: MethodSpec | undefined, type: QuestionType): Method {
  const settings = toSettings(spec);
  const { name = "auto" } = settings;
  const preset = name === "auto" ? AUTO[type] : own(PRESETS, name);
  if (!preset) throw inputError(`There is no method ${quote(name)}. Use one of: ${METHOD_NAMES.join(", ")}.`);
  const unprotected = settings.asPublished && { protect: false };
  const method = validate(methodSchema, { name, ...DEFAULTS, ...preset, ...unprotected, ...settings }, "The method");

  const hasChoices = type === "choice" || type === "boolean";
  if (method.propose && type === "json")
    throw inputError(`${name} can't propose whole documents. Use a vote method with a schema.`);
  if (method.pool !== "mean" && (type === "json" || method.propose || method.read !== "vote")) {
    throw inputError(`${name} samples plain replies, so it takes no schema and no other reader.`);
  }
  if (!hasChoices && !method.propose && typeof method.read === "string" && method.read !== "vote") {
    throw inputError(
      `${name} reads choices by probability, and this question has none. Give choices, or use auto, self-contrast or a vote method.`,
    );
  }
  const readsLetters = method.read === "letters" || method.read === "auto";
  if (readsLetters) method.shortlistAbove = Math.min(method.shortlistAbove ?? Infinity, LETTERS.length);
  return method;
}
