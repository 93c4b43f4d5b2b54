import { evaluate } from "../../src/index.js";
import { byLeaning, scripted } from "../support/models.js";

export const choices = ["scarlet", "emerald", "cobalt"];
export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

/** One row in four is doubtful and wrong: the model takes it for the label before its own. */
export const rowsOf = (count, weight = (index) => (index % 4 ? 0.9 : 0.5)) =>
  times(count, (index) => ({
    question: `Item ${index} leans ${choices[index % 3]} by ${weight(index)}`,
    expected: choices[(index + (index % 4 ? 0 : 1)) % 3],
  }));
export const allRight = (count) =>
  times(count, (index) => ({ question: `Item ${index} leans cobalt by 0.9`, expected: "cobalt" }));

export const runOf = (rows, options) =>
  evaluate(rows, { model: scripted(byLeaning), choices, ...(!options?.methods && { method: "single" }), ...options });

/** It refuses two rows in five. */
export const refusing = () => scripted((prompt) => (/Item (\d+)/.exec(prompt)[1] % 5 < 2 ? "" : byLeaning(prompt)));

/** A run with no model behind it. Each method is a function from a row's number to its outcome. */
export const madeRun = (count, methods, describe = (_) => ({})) => ({
  format: "howsure-run",
  version: 1,
  methods: Object.keys(methods).map((name) => ({ name, scale: "raw" })),
  rows: times(count, (index) => ({
    place: `line ${index + 2}`,
    ...describe(index),
    outcomes: Object.values(methods).map((outcomeOf) => [{ answer: "a", ...outcomeOf(index) }]),
  })),
});
