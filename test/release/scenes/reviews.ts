// The tables that are reviewed. Each row is about one lot, and `right` gives the reviewer's answer for that lot.
import { KINDS } from "./questions.js";
import { COLOURS, draw, truthOf } from "./script.js";

/** One answer in seven is wrong. The confidence says something of that, but not all. */
const isWrong = (lot) => lot % 7 === 0;
const confidenceOf = (lot) => ((isWrong(lot) ? 50 : 65) + draw(`lot ${lot}`, 35)) / 100;

function table(kind, right, more = (_lot) => ({})) {
  const row = (lot) => ({
    id: lot,
    question: KINDS[kind](lot).question,
    answer: right(isWrong(lot) ? lot + 1 : lot),
    confidence: confidenceOf(lot),
    ...more(lot),
  });
  return { row, right };
}

const colour = (lot) => truthOf(lot).colour;
const claimed = (lot) => `The lot went to ${truthOf(lot).city}. It left in May.`;
const asked = (kind) => (lot) => {
  const { question, context, answer } = KINDS[kind](lot);
  return { id: lot, question, context, response: answer };
};

const BOUND = ["--max-error", "10%"];
const COLOURED = { row: asked("choice"), right: colour, score: ["--labels", COLOURS.join(), "--threshold", "0.85"] };
const CLAIMED = { row: asked("claims"), right: claimed, score: ["--claims"] };

/**
 * `score` has the flags that score the table first, and `sample` the sizes to which a sample of that is drawn in turn.
 * `stops` says where the review is kept in hand. Each is kept finished, too.
 */
export const REVIEWS = {
  labels: {
    ...table("choice", colour, (lot) => lot === 1040 && { answer: "" }),
    count: 150,
    format: "csv",
    flags: ["--max-error", "5%"],
    stops: ["learn", "check", "finish"],
  },
  // Every question comes twice, and the model's two answers may differ.
  repeats: {
    ...table("choice", colour, (lot) => ({ question: KINDS.choice(990 + (lot % 45)).question })),
    count: 90,
    format: "jsonl",
    flags: [...BOUND, "--labels", COLOURS.join()],
    stops: ["check"],
  },
  choices: {
    ...table(
      "choice",
      (lot) => "ABC"[lot % 3],
      (lot) => Object.fromEntries(COLOURS.map((name, place) => ["ABC"[place], `${name} no. ${lot % 10}`])),
    ),
    format: "csv",
    flags: [...BOUND, "--seed", "7"],
    stops: ["check"],
  },
  multiple: {
    ...table("multiple", (lot) => (lot % 2 ? [colour(lot)] : [colour(lot), "ripe"])),
    format: "jsonl",
    flags: [...BOUND, "--labels", `${COLOURS},ripe`, "--multiple"],
    stops: ["finish"],
  },
  boolean: {
    ...table("boolean", (lot) => truthOf(lot).isSo),
    format: "csv",
    flags: [...BOUND, "--type", "boolean"],
    stops: ["learn"],
  },
  scale: {
    ...table("scale", (lot) => truthOf(lot).rating),
    format: "csv",
    flags: [...BOUND, "--scale", "1-5", "--certainty", "95%"],
    stops: ["finish"],
  },
  number: {
    ...table("number", (lot) => (lot - 1000) * 1.5),
    format: "csv",
    flags: [...BOUND, "--type", "number", "--no-similar"],
    stops: ["check"],
  },
  text: {
    ...table("text", (lot) => `${truthOf(lot).city}, gate ${lot - 1000}`),
    format: "csv",
    flags: BOUND,
    stops: ["learn"],
  },
  fields: {
    ...table("schema", (lot) => ({ city: truthOf(lot).city, total: truthOf(lot).count })),
    format: "jsonl",
    flags: BOUND,
    stops: ["finish"],
  },
  claims: { ...CLAIMED, count: 60, format: "csv", flags: BOUND, stops: ["check"] },
  flagged: { ...COLOURED, count: 60, format: "csv", flags: [], stops: ["queue"] },
  sample: { ...COLOURED, count: 60, format: "csv", sample: [12, 20], flags: [], stops: ["queue", "grown"] },
  verdicts: { ...CLAIMED, count: 60, format: "jsonl", sample: [14], flags: [], stops: ["queue"] },
};
