import { inputError, quote } from "../core/errors.js";
import { findLabel, tidyLabel } from "../core/labels.js";
import { callsIn } from "../review/answers/calls.js";
import { parsed } from "../review/answers/read.js";
import { answerKey } from "../review/job.js";
import type { Form } from "../review/source.js";
import type { Json } from "../util/json.js";
import { problemsIn } from "./schema-problems.js";

/** A label from the page, spelled as the form's answers are. One that doesn't fit the form is an error. */
export function checkLabel(answer: Json, form: Form): Json {
  const { kind, choices = [], isOpen, schema, shape, tools = [] } = form;
  const refusal = () => inputError(`${quote(answer)} is no possible answer to this row.`);
  const keys = choices.map(({ value }) => answerKey(value));
  function choose(one: Json): Json {
    const offered = choices[keys.indexOf(findLabel(answerKey(one), keys) ?? "")];
    if (offered) return offered.value;
    if (isOpen && typeof one === "string" && tidyLabel(one)) return tidyLabel(one);
    throw refusal();
  }
  if (answer === null) return null;
  const value = kind === "fields" || kind === "calls" ? parsed(answer) : answer;
  if (value !== answer) return checkLabel(value, form);
  function check(part: Json, against: Json | undefined): void {
    const [problem] = problemsIn(part, against);
    if (problem) throw inputError(`${problem.steps.join(" › ") || "The answer"} ${problem.text}, so it was not saved.`);
  }
  const calls = kind === "calls" ? callsIn(answer) : [];
  for (const { name, arguments: values } of calls) {
    const tool = tools.find((one) => one.name === name);
    if (!tool) throw inputError(`${quote(name)} is no tool that was offered.`);
    check(values, tool.schema);
  }
  if (calls.length > 0) return answer;
  if (kind === "fields" && typeof answer !== "object") throw refusal();
  // As words, a tool's name or JSON would later be read as a call, and never checked as one.
  const isLikeCall = tools.some(({ name }) => name === answer) || /^\s*\[?\s*\{/.test(answerKey(answer));
  if (kind === "calls" && shape?.type && isLikeCall)
    throw inputError("For a call, choose its tool and fill in the fields.");
  check(answer, schema);
  if (kind === "choice") return choose(answer);
  if (kind === "multiple" && Array.isArray(answer)) {
    const chosen = answer.map(choose);
    return [...new Set([...choices.map(({ value }) => value).filter((value) => chosen.includes(value)), ...chosen])];
  }
  // Striking out every claim leaves an empty answer.
  if (kind === "claims" ? typeof answer === "string" : kind !== "multiple" && answerKey(answer) !== "") return answer;
  throw refusal();
}
