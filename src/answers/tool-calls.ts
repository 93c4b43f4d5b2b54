import { type Argument, compareArguments } from "../compare/arguments.js";
import { beneath, countedPart, holdsField, namesFor, withUncounted } from "../compare/counted.js";
import { commonest } from "../compare/fields.js";
import type { Reply } from "../core/model.js";
import type { Question } from "../core/question.js";
import type { Reading } from "../core/result.js";
import { pool, type Score, tidy } from "../pool/mean.js";
import { TOOL_TEMPLATES, withTools } from "../prompts/conversations.js";
import { canonicalJson, isObject, type Json, type JsonObject, keepLongIntegers, tryParseJson } from "../util/json.js";
import { groupBy, mapValues, maxBy, sum } from "../util/lists.js";
import type { AnswerType } from "./answer-type.js";

export type Call = { name: string; arguments: JsonObject };

/** Undefined unless the arguments of every call are a whole JSON object. Nothing is ever repaired. */
export function parseCalls(calls: NonNullable<Reply["toolCalls"]>): Call[] | undefined {
  const parsed = calls.map(({ name, arguments: text }) => ({
    name,
    arguments: tryParseJson(keepLongIntegers(text.trim() || "{}")),
  }));
  return parsed.every((call): call is Call => isObject(call.arguments)) ? parsed : undefined;
}

/** Calls that are made together have no order. */
const inOrder = (calls: Call[]) => calls.toSorted((a, b) => (canonicalJson(a) < canonicalJson(b) ? -1 : 1));

export function sameTools(a: string[], b: string[]): boolean {
  return canonicalJson(a.toSorted()) === canonicalJson(b.toSorted());
}

/** The list of calls that a reply makes, which is empty where it answers in words. */
export const TOOL_CALLS: AnswerType = {
  templates: () => TOOL_TEMPLATES,
  format: () => withTools(),
  fromReply: (text) => (text.trim() ? [] : undefined),
  fromCalls(calls) {
    const parsed = parseCalls(calls);
    return parsed && inOrder(parsed);
  },
  fromUser(value) {
    const calls = [typeof value === "string" ? tryParseJson(keepLongIntegers(value)) : value].flat();
    const isCall = (call: unknown) => isObject(call) && typeof call.name === "string" && isObject(call.arguments);
    return calls.every(isCall) ? (calls as Call[]) : undefined;
  },
  expected: 'a list of calls, each {"name": ..., "arguments": {...}}',
  pool: async (readings, question, { given }) => poolCalls(readings, given as Call[], question),
  grading: "calls",
  isRight: (answer, { right, question }) =>
    right.some(
      (calls) => poolCalls([[{ answer: calls, probability: 1 }]], answer as Call[], question).confidence === 1,
    ),
};

/** Another type of answer, asked for while tools are on offer. A variant that calls one then backs no answer. */
export function besideTools(kind: AnswerType): AnswerType {
  return { ...kind, templates: () => TOOL_TEMPLATES, format: (asking) => withTools(kind.format(asking)) };
}

/** The whole is as sure as the weakest of its arguments and the choice of tools. */
function poolCalls(readings: Reading[], given: Call[], question: Question): Score {
  const misfit = question.tools?.misfit;
  const votes = readings.flat().map(({ answer, probability }) => ({ calls: answer as Call[], weight: probability }));
  const shareOf = (agrees: boolean[]) =>
    misfit ? 0 : tidy(sum(votes.map(({ weight }, index) => (agrees[index] ? weight : 0))) / readings.length);
  const names = (calls: Call[]) => calls.map(({ name }) => name);
  const choice = shareOf(votes.map(({ calls }) => sameTools(names(calls), names(given))));
  const isSingle = given.length === 1;
  const shaped = (lists: Record<string, Argument[]>) => (isSingle ? Object.values(lists)[0]?.[0] : lists);
  function fieldsOf(part: (call: Call) => Call) {
    const mine = given.map(part);
    const counterparts = votes.map(({ calls }) => shaped(byTool(mine, calls.map(part))));
    const compared = compareArguments(shaped(byTool(mine, mine)), counterparts)
      // A call without arguments has no field, only the choice of its tool.
      .filter(({ path }) => path !== "");
    return Object.fromEntries(
      compared.map(({ path, answer, agrees, others = [] }) => [
        path,
        { answer, confidence: shareOf(agrees), ...commonest(others) },
      ]),
    );
  }
  const seen = [...given, ...votes.flatMap(({ calls }) => calls)];
  const fields = fieldsOf((call) => countedCall(call, question, seen));
  const asWritten = (call: Call) => call;
  return {
    ...pool(readings, inOrder(given)),
    confidence: Object.values(fields).reduce((least, { confidence }) => Math.min(least, confidence), choice),
    fields: question.fields ? withUncounted(fieldsOf(asWritten), fields) : fields,
    warnings: misfit ? [{ code: "schema-mismatch", message: misfit }] : [],
  };
}

/** A call with the arguments that count. Where none of a tool's is named, nothing was said of it, so all of them do. */
function countedCall(call: Call, { fields = [], tools }: Question, seen: Call[]): Call {
  const tool = tools?.offered.find(({ name }) => name === call.name);
  // Stored calls are graded without their tools, so there the calls themselves show what a tool takes.
  const isSeen = (field: string) => seen.some((one) => one.name === call.name && holdsField(one.arguments, field));
  const names = tool ? namesFor(tool, fields) : [...fields, ...beneath(call.name, fields)].filter(isSeen);
  return names.length > 0 ? { ...call, arguments: countedPart(call.arguments, names) as JsonObject } : call;
}

/** The arguments of `others` under the name of each given tool, in the order that best matches the given calls. */
function byTool(given: Call[], others: Call[]): Record<string, Argument[]> {
  return mapValues(Object.fromEntries(groupBy(given, ({ name }) => name)), (mine, tool) => {
    const left = others.filter(({ name }) => name === tool).map((call) => call.arguments);
    const take = (found?: JsonObject) => found && left.splice(left.indexOf(found), 1)[0];
    const equal = mine.map((call) => take(left.find((one) => canonicalJson(one) === canonicalJson(call.arguments))));
    const likeness = (call: Call, other: Json) =>
      compareArguments(call.arguments, [other]).filter(({ agrees }) => agrees[0]).length;
    const matched = mine.map((call, index) => equal[index] ?? take(maxBy(left, (one) => likeness(call, one))));
    return [...matched, ...left];
  });
}
