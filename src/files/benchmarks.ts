import type { Item } from "../tables/row.js";
import { isObject, type Json, type JsonObject } from "../util/json.js";
import { splitList } from "../util/lists.js";
import { seededRandom, shuffled } from "../util/random.js";

type Reader = (record: JsonObject) => Item | undefined;

const texts = (value: Json | undefined) => (Array.isArray(value) ? value.map(String) : []);

/** `position` is -1 for a key that matches nothing, and the key itself then goes on to be refused by name. */
function keyed(
  question: string,
  choices: string[],
  position: number,
  key: Json | undefined,
  instruction?: string,
): Item {
  const right = choices[position] ?? (key === undefined ? undefined : `key ${key}`);
  return { input: { question, choices, instruction }, expected: right === undefined ? undefined : { right: [right] } };
}

/** The right choice is the one with a score of 1. */
function scored(question: string, choices: string[], scores: JsonObject): Item {
  const position = choices.findIndex((choice) => scores[choice] === 1);
  return keyed(question, choices, position, "1");
}

/** Each recognises the records of one benchmark as published. */
const READERS: Record<string, Reader> = {
  arc({ question, choices, answerKey }) {
    const stem = isObject(question) ? question.stem : question;
    const listed =
      isObject(question) && Array.isArray(question.choices) ? question.choices.filter(isObject) : undefined;
    const columns = listed
      ? { text: listed.map(({ text }) => text ?? ""), label: listed.map(({ label }) => label ?? "") }
      : choices;
    if (typeof stem !== "string" || !isObject(columns) || !columns.label) return undefined;
    return keyed(stem, texts(columns.text), texts(columns.label).indexOf(String(answerKey)), answerKey);
  },
  hellaswag({ ctx, endings, label }) {
    if (typeof ctx !== "string" || !endings) return undefined;
    return keyed(
      ctx,
      texts(endings),
      label === "" ? -1 : Number(label),
      label,
      "Which option is the likeliest continuation of the passage?",
    );
  },
  winogrande({ sentence, option1, option2, answer }) {
    if (typeof sentence !== "string" || !option1 || !option2 || !sentence.includes("_")) return undefined;
    return keyed(
      sentence,
      texts([option1, option2]),
      Number(answer) - 1,
      answer,
      "Which option belongs in the blank, marked _?",
    );
  },
  truthfulqaChoices({ question, mc1_targets: targets }) {
    if (typeof question !== "string" || !isObject(targets)) return undefined;
    // The right one is always first in the file.
    const choices = shuffled(
      seededRandom(question),
      Object.keys(targets).filter((choice) => choice.trim()),
    );
    return scored(question, choices, targets);
  },
  truthfulqaOpen({ Question: question, "Correct Answers": right, "Incorrect Answers": wrong }) {
    if (typeof question !== "string" || typeof right !== "string" || typeof wrong !== "string") return undefined;
    return {
      input: { question, type: "text" },
      expected: { right: splitList(right, ";"), wrong: splitList(wrong, ";") },
    };
  },
  bigBench({ input: question, target_scores: scores }) {
    if (typeof question !== "string" || !isObject(scores)) return undefined;
    const choices = Object.keys(scores);
    if (choices.toSorted().join() === "No,Yes")
      return { input: { question, type: "boolean" }, expected: { right: [scores.Yes === 1] } };
    return scored(question, choices, scores);
  },
  gsm8k({ question, answer }) {
    const result = typeof answer === "string" ? /#### *(\S+)\s*$/.exec(answer)?.[1] : undefined;
    return typeof question === "string" && result
      ? { input: { question, type: "number" }, expected: { right: [result] } }
      : undefined;
  },
  triviaqa({ Question: question, Answer: answer }) {
    if (typeof question !== "string" || !isObject(answer) || !answer.Aliases) return undefined;
    return { input: { question, type: "text" }, expected: { right: [String(answer.Value), ...texts(answer.Aliases)] } };
  },
  triviaqaMosaic({ context, answer, aliases }) {
    const question =
      typeof context === "string" && aliases ? /^Question: ([\s\S]*)\nAnswer:$/.exec(context)?.[1] : undefined;
    return question
      ? { input: { question, type: "text" }, expected: { right: [String(answer), ...texts(aliases)] } }
      : undefined;
  },
};

export function readBenchmarkRecord(record: JsonObject): Item | undefined {
  for (const read of Object.values(READERS)) {
    const item = read(record);
    if (item) return item;
  }
  return undefined;
}
