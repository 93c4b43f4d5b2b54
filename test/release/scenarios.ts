// What the fixtures of 3cd1d83 were made from; later ones come from `scenes/`. Each function takes the library, so that
// it can run on a release's build or on today's source. Changing anything here makes the fixtures useless.
import { createHash } from "node:crypto";
import { byWeights, shownChoices } from "../support/models.js";
import { completion } from "../support/server.js";
import { apiAt, wholePrompt, wireReply } from "../support/wire.js";
import { asReleased } from "./changes.js";

const digest = (text) => createHash("sha256").update(text).digest("hex").slice(0, 16);
const draw = (text, below) => Number.parseInt(digest(text).slice(0, 6), 16) % below;

/** A model that is mostly right, and now and then strays. Its reply depends on the prompt and the seed alone. */
function replyTo(prompt, seed) {
  const strays = draw(prompt + seed, 5) === 0;
  const choices = shownChoices(prompt);
  if (prompt.includes("new text only")) return { text: `${prompt.split("Text: ")[1]} Really?` };
  if (prompt.includes("new line only")) return { text: `Please ${draw(prompt + seed, 1000)} do this` };
  if (prompt.includes("Reply with only Yes or No")) return { text: strays ? "Yes" : "No" };
  if (prompt.includes("How likely is it")) return { text: "Confidence: 80%" };
  if (prompt.includes("List up to"))
    return { text: prompt.includes("only a number") ? "1. 12\n2. 13" : "1. Lima\n2. Lima city\n3. Cusco" };
  if (prompt.includes("JSON Schema")) return { text: JSON.stringify({ shop: "Elm", total: strays ? 13 : 12 }) };
  if (choices.length > 0) {
    const weightOf = (text) => (/^(?:red|Yes|True|Lima|12)$/.test(text) ? 60 : 1) * (1 + draw(prompt + text, 9));
    return byWeights(prompt, Object.fromEntries(choices.map(([, text]) => [text, weightOf(text)])));
  }
  const [usual, stray] = /^- red$/m.test(prompt) ? ["red", "blue"] : /eggs/.test(prompt) ? [12, 13] : ["Lima", "Cusco"];
  const text = `Answer: ${strays ? stray : usual}`;
  return { text, tokens: [{ text, logprob: strays ? -2 : -0.5, alternatives: [] }] };
}

/** A hosted model, with or without log-probabilities. `sent` gets the body of each request. */
function hosted({ openaiCompatible }, sent, hasLogprobs) {
  const fetch = async (_, { body: raw }) => {
    sent.push(raw);
    const body = JSON.parse(raw);
    const reply = replyTo(body.messages.at(-1).content, body.seed);
    return Response.json(completion(reply, hasLogprobs ? body : {}));
  };
  return openaiCompatible({ model: hasLogprobs ? "letters" : "plain", baseURL: "http://127.0.0.1:9/v1", fetch });
}

/** A model that declares what the embedded one does. `sent` gets each request, with its keys in order. */
function embedded(sent) {
  const each = (answer) => async (requests) =>
    requests.map(({ purpose: _, ...request }) => {
      sent.push(
        JSON.stringify(
          Object.entries(request)
            .sort(([a], [b]) => (a < b ? -1 : 1))
            .filter(([, value]) => value !== undefined),
        ),
      );
      return answer(request.messages.at(-1).content, request);
    });
  return {
    version: 1,
    id: "embedded",
    capabilities: { logprobs: true, replyStart: true, sharedScoring: true },
    generate: each((prompt, { seed, replyStart = "\0" }) => {
      const reply = replyTo(prompt, seed);
      return { ...reply, text: reply.text.replace(replyStart, "") };
    }),
    score: each((prompt, { continuations }) => ({
      logLikelihoods: continuations.map((text) => -draw(prompt + text, 30) / 10),
    })),
  };
}

/** `anthropic:claude-test`, answered within this process in whichever API it speaks. `sent` gets the path of each request. */
export function anthropic({ openModel }, sent = []) {
  const fetch = async ({ pathname }, { body: raw }) => {
    sent.push(pathname);
    const { text } = replyTo(wholePrompt(JSON.parse(raw)), 0);
    return Response.json(wireReply(apiAt(pathname), text));
  };
  return openModel("anthropic:claude-test", { apiKey: "no-key", fetch });
}

export const MODELS = {
  embedded: (_, sent = []) => embedded(sent),
  letters: (library, sent = []) => hosted(library, sent, true),
  plain: (library, sent = []) => hosted(library, sent, false),
};

const colours = (count) => ["red", "blue", ...Array.from({ length: count - 2 }, (_, index) => `shade ${index}`)];
const SCHEMA = { type: "object", properties: { shop: { type: "string" }, total: { type: "number" } } };

export const TYPES = {
  choice: { question: "Which colour does a ripe tomato in the garden have?", choices: colours(3), expected: "red" },
  boolean: { question: "Is the deep water of the sea salty?", type: "boolean", expected: true },
  number: { question: "How many eggs does the farmer put in a large box?", type: "number", expected: 12 },
  text: { question: "What is the big capital city of Peru?", type: "text", expected: "Lima" },
  json: { question: "The Elm shop took 12 euros.", schema: SCHEMA, expected: { right: [{ shop: "Elm", total: 12 }] } },
};

const { expected: _, ...COLOUR } = TYPES.choice;
const QUESTIONS = {
  ...Object.fromEntries(Object.entries(TYPES).map(([type, { expected: _, ...question }]) => [type, question])),
  "12 labels": { ...COLOUR, choices: colours(12) },
  "30 labels": { ...COLOUR, choices: colours(30) },
  "every part": {
    ...COLOUR,
    choices: ["red", { label: "blue", description: "like the sky" }, "Both A and B", "None of the above"],
    system: "Be brief.",
    instruction: "Which colour is meant?",
    context: "Tomatoes ripen in August.",
    examples: ["a rose", "blood", "the sea"].map((question, index) => ({ question, answer: colours(2)[index >> 1] })),
  },
  "given choice": { ...COLOUR, choices: colours(12), answer: "blue" },
  "given text": { question: TYPES.text.question, answer: "Cusco" },
};

export const METHOD_NAMES =
  `auto sampling synonym swap delete insert backtranslate paraphrase randaugment autoaugment cape single
  self-contrast p-true entropy normalized-entropy semantic-entropy stated`.split(/\s+/);

export const METHODS = {
  ...Object.fromEntries(METHOD_NAMES.map((name) => [name, { name }])),
  "delete as published": { name: "delete", asPublished: true },
  "cape as published": { name: "cape", asPublished: true },
  "cape by text": { name: "cape", read: "text" },
  "cape by text as published": { name: "cape", read: "text", asPublished: true },
  "cape as a grid": { name: "cape", templateCount: 2, shots: 2 },
  "self-contrast, sampled": { name: "self-contrast", propose: "sampled", noneOfThese: false, asPublished: true },
  "auto by votes": { name: "auto", read: "vote" },
  "short votes in a template": { name: "sampling", reasoning: false, maxTokens: 40, templates: ["Q: {question}"] },
};

const outcomeOf = (asking) =>
  asking.then(
    ({ answer, confidence, decision, certified }) => ({ answer, confidence, decision, certified }),
    (error) => ({ error: error.code ?? error.message }),
  );

/** For each model, question and method: a digest of the requests, how many there were, and the result. */
export async function requestsOf(library) {
  const found = {};
  for (const [modelName, open] of Object.entries(MODELS)) {
    for (const [questionName, question] of Object.entries(QUESTIONS)) {
      for (const [methodName, method] of Object.entries(METHODS)) {
        const [name, sent] = [`${modelName} / ${questionName} / ${methodName}`, []];
        const outcome = await outcomeOf(library.ask({ ...question, method, model: open(library, sent) }));
        found[name] = `${digest(sent.map(asReleased).sort().join("\n"))} ${sent.length} ${JSON.stringify(outcome)}`;
      }
    }
  }
  return found;
}

export const rowsOf = (type, count, from = 0) =>
  Array.from({ length: count }, (_, row) => ({ ...TYPES[type], question: `${from + row}. ${TYPES[type].question}` }));

/** What a profile makes of three questions that it was not tuned on. It brings their choices or schema itself. */
export async function decisionsOf({ ask }, model, profile) {
  const outcomes = [];
  for (const { question } of rowsOf(profile.task.type, 3, 100))
    outcomes.push(await outcomeOf(ask({ model, profile, question })));
  return outcomes;
}

/** Every export of every entry point, and every flag of every command. */
export function surfaceOf(entries, program) {
  return [
    ...Object.entries(entries).flatMap(([entry, exported]) => Object.keys(exported).map((name) => `${entry} ${name}`)),
    ...program.commands.flatMap((command) =>
      command.options.flatMap(({ short, long, argChoices = [] }) =>
        [short, long, ...argChoices.map((choice) => `${long} ${choice}`)]
          .filter(Boolean)
          .map((flag) => `howsure ${command.name()} ${flag}`),
      ),
    ),
  ];
}
