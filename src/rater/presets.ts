import { answerType } from "../answers/table.js";
import { inputError, option, quote } from "../core/errors.js";
import { LETTERS } from "../core/limits.js";
import { completeMethod, type Method, type MethodSpec } from "../core/method.js";
import { METHOD_NAMES } from "../core/names.js";
import { storedType } from "../core/question.js";
import type { Profile } from "../profiles/format.js";
import { readerFor } from "../read/readers.js";
import { own } from "../util/json.js";
import { defined } from "../util/lists.js";
import { type Asked, autoPreset, BY_LETTERS } from "./auto.js";

type Settings = Partial<Method>;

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

export function toSettings(spec: MethodSpec | undefined): Settings {
  return typeof spec === "string" ? { name: spec } : defined(spec ?? {});
}

/** The whole method for a question: its preset, with the user's settings on top. */
export function resolveMethod(spec: MethodSpec | undefined, asked: Asked, profile?: Profile): Method {
  const settings = toSettings(spec);
  const { name = "auto" } = settings;
  const { type } = asked;
  const kind = answerType({ type });
  const preset = name === "auto" ? autoPreset(settings, asked) : own(PRESETS, name);
  if (!preset) throw inputError(`There is no method ${quote(name)}. Use one of: ${METHOD_NAMES.join(", ")}.`);
  // A profile's method is whole. What its preset has gained since it was certified must not leak into it.
  const isWhole = profile?.method?.name === name && profile.task?.type === storedType(type);
  const method = completeMethod(isWhole ? {} : preset, settings);

  if (type === "long") checkFitsClaims(method);
  const { reads } = readerFor(method.read);
  if (method.propose && kind.pool)
    throw inputError(`${name} can't propose answers that have parts. Use auto or a vote method.`);
  if (method.pool !== "mean" && (kind.pool || method.propose || method.read !== "vote")) {
    throw inputError(`${name} samples plain replies, so it takes no schema, no several labels and no other reader.`);
  }
  if (reads && (kind.needs ?? "schema") === "schema" && !kind.choices && !method.propose) {
    throw inputError(
      `${name} reads choices by probability, and this question has none. Give choices, or use auto, self-contrast or a vote method.`,
    );
  }
  if (reads === "letters") method.shortlistAbove = Math.min(method.shortlistAbove ?? Infinity, LETTERS.length);
  return method;
}

function checkFitsClaims({ name, read, pool, propose }: Method): void {
  if (read !== "vote" || pool !== "mean" || propose)
    throw inputError(
      `${option("claims")} reads whole replies, which ${name} with these settings doesn't. Use auto or a vote method.`,
    );
}
