// What makes a profile version 2: the centres of similar rows, learned weights, and slots with the fields that count.
import { stringify } from "csv-stringify/sync";
import { write } from "../../support/files.js";
import { modelsOf } from "./models.js";
import { settled } from "./outcome.js";
import { KINDS, lots } from "./questions.js";
import { COLOURS, draw, truthOf } from "./script.js";

const FRUITS = { red: ["cherries", "tomatoes"], blue: ["plums", "sloes"], green: ["limes", "pears"] };
const fruitOf = (lot) => FRUITS[truthOf(lot).colour][draw(`fruit ${lot}`, 2)];
/** Texts that differ only in a number count as copies, so a lot is spelled as a name. */
const farmOf = (lot) => String(lot).replace(/\d/g, (digit) => `${"bdfklmnrst"[digit]}a`);

/** A text whose words tell its colour, with another tool's answer, which is wrong for one lot in seven. */
const ticket = (lot) => ({
  question: `The ${fruitOf(lot)} from ${farmOf(lot)} came in today.`,
  answer: truthOf(lot % 7 === 0 ? lot + 1 : lot).colour,
  confidence: (60 + draw(`lot ${lot}`, 40)) / 100,
});

export const ticketsFile = (numbers) =>
  write(
    "tickets.csv",
    stringify(
      numbers.map((id) => ({ id, ...ticket(id) })),
      { header: true },
    ),
  );

/** Stands in for the embedding model, under its name. A text lies mostly along the colour of its fruit. */
export const EMBEDDER = {
  id: "Xenova/all-MiniLM-L6-v2@751bff37182d3f1213fa05d7196b954e230abad9",
  async embed(text) {
    const along = (colour) => (FRUITS[colour].some((fruit) => text.includes(fruit)) ? 4 : 0);
    const vector = [...COLOURS.map(along), 1 + draw(text, 10) / 10];
    return Float32Array.from(vector, (value) => value / Math.hypot(...vector));
  },
};
const READS_NOTHING = { ...EMBEDDER, embed: async () => undefined };

/** A member of a panel that is sure of the next lot's answer, for half of the lots. */
function poorModel(library) {
  const { model } = modelsOf(library, "plain");
  const misread = (text) => text.replace(/\b1\d{3}\b/, (lot) => (draw(lot, 2) ? lot : Number(lot) + 1));
  const misled = (request) =>
    JSON.parse(JSON.stringify(request), (key, value) => (key === "content" ? misread(value) : value));
  return { ...model, id: "poor", generate: (requests, ...rest) => model.generate(requests.map(misled), ...rest) };
}

const TICKETS = {
  row: (lot) => ({ ...ticket(lot), expected: truthOf(lot).colour }),
  models: () => ({}),
  options: { choices: COLOURS, similar: true },
};

/** `holds` is what the profile must have to be worth keeping. */
export const VERSION_2 = {
  characters: { ...TICKETS, embedder: READS_NOTHING, holds: ({ similar }) => similar.views[0].rarity },
  embeddings: { ...TICKETS, embedder: EMBEDDER, holds: ({ similar }) => similar.embedder },
  weights: {
    row: KINDS.choice,
    models: (library) => ({ model: poorModel(library), panel: [modelsOf(library, "plain").model] }),
    options: { method: "auto" },
    holds: ({ weights }) => weights.members.length === 2,
  },
  slots: {
    row: (lot) => ({ ...KINDS.schema(lot), system: `Today is day ${10 + (lot % 20)}. Read the note.` }),
    models: (library) => modelsOf(library, "plain"),
    options: { method: "auto", system: "Today is day {{day}}. Read the note.", fields: ["city"] },
    holds: ({ task }) => task.slots.day && task.fields,
  },
};

export async function tunedToVersion2({ library, local }, name) {
  const { row, models, options, embedder } = VERSION_2[name];
  local.useEmbedder(embedder);
  return (await library.tune(lots(300).map(row), { ...models(library), ...options, maxError: 0.05 })).profile;
}

/** What the profile makes of easy and hard lots, some of them with a wrong answer. */
export async function version2Decisions({ library, local }, name, profile) {
  const { row, models, embedder } = VERSION_2[name];
  local.useEmbedder(embedder);
  const outcomes = [];
  for (const lot of [1502, 1505, 1510, 1512, 1513, 1520]) {
    const { question, answer, confidence, system } = row(lot);
    outcomes.push(await settled(library.ask({ ...models(library), profile, question, answer, confidence, system })));
  }
  return outcomes;
}
