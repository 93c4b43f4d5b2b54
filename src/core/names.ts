// These names stand apart from the code behind them, so that --help can list them without loading that code.

export const ANSWER_TYPES = ["choice", "number", "boolean", "text", "json", "multiple", "scale"] as const;
export const READERS = ["auto", "letters", "text", "vote", "stated"] as const;

export const OPERATIONS = ["synonym", "swap", "delete", "insert", "backtranslate"] as const;
export const WORDING_VARIATIONS = [...OPERATIONS, "paraphrase", "randaugment", "autoaugment"] as const;
export const VARIATIONS = [
  ...WORDING_VARIATIONS,
  "template",
  "order",
  "rotation",
  "example-order",
  "example-selection",
] as const;

export const METHOD_NAMES = [
  "auto",
  "sampling",
  ...WORDING_VARIATIONS,
  "cape",
  "single",
  "self-contrast",
  "p-true",
  "entropy",
  "normalized-entropy",
  "semantic-entropy",
  "stated",
] as const;

export const TEXT_GRADERS = ["alias", "rouge", "truthful", "judge"] as const;
export const SEARCHES = ["magnitude", "randaugment", "autoaugment", "temperature", "ensemble"] as const;
export const APIS = ["chat", "responses", "messages"] as const;
