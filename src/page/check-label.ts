import { inputError, quote } from "../core/errors.js";
import { findLabel, tidyLabel } from "../core/labels.js";
import { callsIn } from "../review/answers/calls.js";
import { parsed } from "../review/answers/read.js";
import { answerKey } from "../review/job.js";
import type { Form } from "../review/source.js";
import type { Json } from "../util/json.js";
import { problemsIn } from "./schema-problems.js";

function fitting(value: Json, schema: Json | undefined): Json {
  const [problem] = problemsIn(value, schema);
  if (problem) throw inputError(`${problem.steps.join(" › ") || "The answer"} ${problem.text}, so it was not saved.`);
  return value;
}

/** Calls, or else words. A tool's name or broken JSON is neither. */
function checkReply(answer: Json, { tools = [], shape, schema }: Form): Json {
  const [value, calls] = [parsed(answer), callsIn(parsed(answer))];
  for (const { name, arguments: values } of calls) {
    const tool = tools.find((one) => one.name === name);
    if (!tool) throw inputError(`${quote(name)} is no tool that was offered.`);
    fitting(values, tool.schema);
  }
  if (calls.length > 0) return calls;
  if (typeof value === "string" && (/^\s*\[?\s*\{/.test(value) || tools.some(({ name }) => name === value)))
    throw inputError("For a call, choose its tool and fill in the fields.");
  return shape?.type ? answer : fitting(value, schema);
}

/** A label from the page, spelled as the form's answers are. One that doesn't fit the form is an error. */
export function checkLabel(answer: Json, form: Form): Json {
  const { kind, choices = [], isOpen, schema } = form;
  const refusal = () => inputError(`${quote(answer)} is no possible answer to this row.`);
  const keys = choices.map(({ value }) => answerKey(value));
  function choose(one: Json): Json {
    const offered = choices[keys.indexOf(findLabel(answerKey(one), keys) ?? "")];
    if (offered) return offered.value;
    const label = typeof one === "object" ? "" : tidyLabel(String(one));
    if (!isOpen || !label) throw refusal();
    // Among numbers, a new one is a number too.
    return String(Number(label)) === label && choices.some(({ value }) => typeof value === "number")
      ? Number(label)
      : label;
  }
  if (answer === null) return null;
  if (kind === "choice") return choose(answer);
  if (kind === "multiple" && Array.isArray(answer)) {
    const chosen = answer.map(choose);
    return [...new Set([...choices.map(({ value }) => value).filter((value) => chosen.includes(value)), ...chosen])];
  }
  if (kind === "fields" && typeof parsed(answer) === "object") return fitting(parsed(answer), schema);
  // Striking out every claim leaves an empty answer.
  if (kind === "claims" && typeof answer === "string") return answer;
  if (["text", "number", "calls"].includes(kind) && answerKey(answer) !== "")
    return kind === "calls" ? checkReply(answer, form) : answer;
  throw refusal();
}
