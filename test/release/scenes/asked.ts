import { METHODS } from "../scenarios.js";
import { modelsOf } from "./models.js";
import { digestsOf, settled } from "./outcome.js";
import { QUESTIONS, SPECIAL_QUESTIONS } from "./questions.js";

const ALL_METHODS = { ...METHODS, "auto, stated": { name: "auto", read: "stated" } };
const ALL_QUESTIONS = { ...QUESTIONS, ...SPECIAL_QUESTIONS };

/** Every method gets every usual question on these. On the other set-ups, it gets a choice. */
const MAIN_SETUPS = ["embedded", "letters", "plain"];
const SETUPS = [...MAIN_SETUPS, "responses", "messages", "panel", "cascade"];

/** The digests for each "set-up / question / method". */
export async function askedOf(library) {
  const found = {};
  for (const setup of SETUPS) {
    for (const [kind, question] of Object.entries(ALL_QUESTIONS)) {
      const isForAll = MAIN_SETUPS.includes(setup) ? kind in QUESTIONS : kind === "choice";
      if (kind === "pdf" && !["plain", "responses", "messages"].includes(setup)) continue;
      for (const [name, method] of Object.entries(isForAll ? ALL_METHODS : { auto: METHODS.auto })) {
        const sent = [];
        const options = { ...question, ...modelsOf(library, setup, sent), method, threshold: 0.8 };
        found[`${setup} / ${kind} / ${name}`] = digestsOf(sent, await settled(library.ask(options)));
      }
    }
  }
  return found;
}
