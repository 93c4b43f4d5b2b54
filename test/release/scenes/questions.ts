import { COLOURS, truthOf } from "./script.js";

export const PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";
const image = new Uint8Array(Buffer.from(PNG, "base64"));

/** A page with one line of text. */
function pdfOf(line) {
  const drawn = `BT /F1 12 Tf 20 50 Td (${line}) Tj ET`;
  const objects = [
    "<</Type/Catalog/Pages 2 0 R>>",
    "<</Type/Pages/Kids[3 0 R]/Count 1>>",
    "<</Type/Page/Parent 2 0 R/MediaBox[0 0 400 100]/Contents 4 0 R/Resources<</Font<</F1 5 0 R>>>>>>",
    `<</Length ${drawn.length}>>\nstream\n${drawn}\nendstream`,
    "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
  ];
  let [body, table] = ["%PDF-1.4\n", "xref\n0 6\n0000000000 65535 f \n"];
  for (const [index, object] of objects.entries()) {
    table += `${String(body.length).padStart(10, "0")} 00000 n \n`;
    body += `${index + 1} 0 obj\n${object}\nendobj\n`;
  }
  return new TextEncoder().encode(`${body}${table}trailer\n<</Size 6/Root 1 0 R>>\nstartxref\n${body.length}\n%%EOF\n`);
}

export const SCHEMA = {
  type: "object",
  properties: { city: { type: "string" }, total: { type: "number" } },
  required: ["city", "total"],
};

const colour = (lot) => ({ question: `Which colour does the fruit in lot ${lot} have?`, choices: COLOURS });
const city = (lot) => ({ question: `Which big city did the fruit in lot ${lot} go to?` });
const note = (lot) => `Lot ${lot} went to ${truthOf(lot).city} for ${truthOf(lot).count} euros.`;
const source = (lot) => `The lot went to ${truthOf(lot).city}. It left in May. The driver came back a week later.`;

/** One given answer in seven is wrong. */
const givenFor = (lot) => truthOf(lot % 7 === 0 ? lot + 1 : lot);

/** Each kind of question, as a labelled row about one lot. */
export const KINDS = {
  choice: (lot) => ({ ...colour(lot), expected: truthOf(lot).colour }),
  boolean: (lot) => ({ question: `Is the fruit in lot ${lot} fresh?`, type: "boolean", expected: truthOf(lot).isSo }),
  number: (lot) => ({
    question: `How many big crates are in lot ${lot}?`,
    type: "number",
    expected: truthOf(lot).count,
  }),
  text: (lot) => ({ ...city(lot), type: "text", expected: truthOf(lot).city }),
  schema: (lot) => ({
    question: note(lot),
    schema: SCHEMA,
    expected: { right: [{ city: truthOf(lot).city, total: truthOf(lot).count }] },
  }),
  multiple: (lot) => ({
    ...colour(lot),
    choices: [...COLOURS, "ripe"],
    multiple: true,
    expected: { right: [[truthOf(lot).colour, "ripe"]] },
  }),
  scale: (lot) => ({ question: `How good is the fruit in lot ${lot}?`, scale: [1, 5], expected: truthOf(lot).rating }),
  given: (lot) => ({ ...KINDS.choice(lot), answer: givenFor(lot).colour }),
  claims: (lot) => ({
    ...city(lot),
    context: source(lot),
    answer: `The lot went to ${givenFor(lot).city}. It left in May.`,
    expected: lot % 7 !== 0,
  }),
  image: (lot) => ({ ...KINDS.choice(lot), attach: [image] }),
};

export const lots = (count, from = 1001) => Array.from({ length: count }, (_, index) => from + index);
export const unlabelled = ({ expected: _, ...question }) => question;

const HARD = 1005;
const shades = (count) => [...COLOURS, ...lots(count - 3, 1).map((shade) => `shade ${shade}`)];
const { claims, ...ASKED_BY_ANY } = KINDS;

/** These are put to every method. */
export const QUESTIONS = {
  ...Object.fromEntries(Object.entries(ASKED_BY_ANY).map(([kind, rowOf]) => [kind, unlabelled(rowOf(HARD))])),
  "12 labels": { ...colour(HARD), choices: shades(12) },
  "30 labels": { ...colour(HARD), choices: shades(30) },
  "every part": {
    ...colour(HARD),
    choices: ["red", { label: "blue", description: "like the sky" }, "Both A and B", "None of the above"],
    system: "Be brief.",
    instruction: "Which colour is meant?",
    context: "Tomatoes ripen in August.",
    examples: ["a rose", "blood", "the sea"].map((question, index) => ({ question, answer: COLOURS[index >> 1] })),
  },
  "given text": { ...city(HARD), answer: "Cusco" },
};

/** These are put to the default method. */
export const SPECIAL_QUESTIONS = {
  "given claims": { ...unlabelled(claims(1008)), claims: true },
  "claims from a source": { ...city(HARD), context: source(HARD), claims: true },
  "claims without a source": { ...city(HARD), claims: true },
  sourced: { question: "Read the note.", context: note(HARD), schema: SCHEMA, sourced: true },
  "long context": { ...colour(HARD), context: "The fruit was picked by hand in the hills. ".repeat(120) },
  "image alone": { choices: COLOURS, attach: [image] },
  pdf: { question: "Read the note.", schema: SCHEMA, attach: [pdfOf(note(HARD))], sourced: true },
};
