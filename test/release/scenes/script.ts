// What the scripted models say. They answer in just the form that a prompt asks for, so a stricter reader reads them alike.
import { createHash } from "node:crypto";
import { shownChoices, topTokens } from "../../support/models.js";

export const digest = (text, length = 10) => createHash("sha256").update(text).digest("hex").slice(0, length);
export const draw = (text, below) => Number.parseInt(digest(text, 6), 16) % below;

export const COLOURS = ["red", "blue", "green"];
const CITIES = ["Lima", "Cusco", "Puno"];

/** The right answers to a question about this lot. Those of the next lot are the wrong ones that a model strays to. */
export const truthOf = (lot) => ({
  colour: COLOURS[lot % 3],
  city: CITIES[lot % 3],
  count: 12 + (lot % 3),
  rating: 2 + (lot % 3),
  isSo: lot % 2 === 0,
});

/** One lot in five is hard, and so is a question that names none. */
function beliefOf(prompt, seed) {
  const lot = Number(/\b1\d{3}\b/.exec(prompt)?.[0] ?? 0);
  const isHard = lot % 5 === 0;
  const strays = isHard && draw(prompt + seed, 3) === 0;
  const percent = isHard ? 55 + draw(seed + prompt, 20) : 80 + draw(seed + prompt, 20);
  return { held: truthOf(strays ? lot + 1 : lot), rival: truthOf(strays ? lot : lot + 1), percent };
}

function answerOf(prompt, { colour, city, count, rating, isSo }) {
  const shown = shownChoices(prompt);
  const texts = [colour, city, String(count), isSo ? "Yes" : "No", isSo ? "True" : "False"];
  const [letter] = shown.find(([, text]) => texts.includes(text)) ?? shown[0] ?? [];
  if (prompt.includes("JSON Schema")) return JSON.stringify({ city, total: count });
  if (prompt.includes("the letters of all")) return `${letter}, ${shown.find(([, text]) => text === "ripe")[0]}`;
  if (prompt.includes("your rating")) return String(rating);
  if (prompt.includes("the exact text")) return colour;
  return letter ?? (/the number|crates/.test(prompt) ? String(count) : city);
}

function verdicts(prompt, percent) {
  const [passages, statements] = prompt.split("\nStatements:\n");
  const lines = [...statements.matchAll(/^(\d+)\. (".*")$/gm)].map(([, number, claim]) => {
    const passage = passages.split("\n").find((line) => line.endsWith(claim));
    return passage
      ? `${number}. supported ${passage.split(":")[0]} ${percent}%`
      : `${number}. not mentioned ${100 - percent}%`;
  });
  return lines.join("\n");
}

/** The reply to a prompt that asks for something other than an answer in a set form. */
function asideTo(prompt, seed, { held, rival, percent }) {
  if (prompt.includes("new text only")) return `Tell me: ${prompt.split("Text: ")[1]}`;
  if (prompt.includes("new line only")) return `Please ${draw(prompt + seed, 1000)} do this`;
  if (prompt.includes("Reply with only Yes or No"))
    return /First answer: (.*)\nSecond answer: \1$/.test(prompt) ? "Yes" : "No";
  if (prompt.includes("How likely is it")) return `Confidence: ${percent}%`;
  if (prompt.includes("Check statements against")) return verdicts(prompt, percent);
  if (prompt.includes("in whole sentences")) return `The lot went to ${held.city}. It left in May.`;
  if (prompt.includes("one short sentence")) return `It went to ${held.city}.`;
  const key = prompt.includes("only a number") ? "count" : "city";
  return prompt.includes("List up to") ? `1. ${held[key]}\n2. ${rival[key]}` : undefined;
}

/** A reply that depends on its arguments alone. */
export function replyTo(prompt, seed, { hasTools = false } = {}) {
  const belief = beliefOf(prompt, seed);
  const { held, rival, percent } = belief;
  if (hasTools && prompt.includes("Ship") && !prompt.includes("Shipped"))
    return { text: "", toolCalls: [{ name: "ship", arguments: JSON.stringify({ city: held.city, total: 12 }) }] };
  const aside = asideTo(prompt, seed, belief);
  if (aside) return topTokens([[aside, 0.9]]);
  const [answer, other] = [answerOf(prompt, held), answerOf(prompt, rival)];
  const text = [
    prompt.includes("Think step by step") && "I checked the records.",
    prompt.includes('starts with "Answer:"') ? `Answer: ${answer}` : answer,
    prompt.includes('starts with "Confidence:"') && `Confidence: ${percent}%`,
  ]
    .filter(Boolean)
    .join("\n");
  const rest = text === answer && other !== answer ? [[other, (100 - percent) / 100]] : [];
  return topTokens([[text, percent / 100], ...rest, ["The", 1e-30]]);
}
