import { type Call, TOOL_CALLS } from "../answers/tool-calls.js";
import { inputError, quote } from "../core/errors.js";
import type { Question } from "../core/question.js";
import type { Label } from "../records/record.js";
import { isObject, type Json, keepLongIntegers, tryParseJson } from "../util/json.js";
import { mapValues } from "../util/lists.js";
import type { Recorded } from "./recorded.js";
import { callsOf } from "./recorded-reply.js";

const parsed = (value: Json | undefined) => (typeof value === "string" ? tryParseJson(keepLongIntegers(value)) : value);

/**
 * The calls that a right answer stands for. Undefined if it is a reply in words. Bare arguments have the form of the
 * result's answer, and are for `tool`, or else for the tool that the reply called.
 */
export function rightCalls(expected: Json, recorded: Recorded, tool?: string): Call[] | undefined {
  const offered = recorded.exchange?.tools.map(({ name }) => name) ?? [];
  const isOffered = (name: unknown): name is string => offered.includes(name as string);
  if (isOffered(expected))
    throw inputError(`${quote(expected)} names a tool without its arguments. Write {"name": ..., "arguments": {...}}.`);
  const value = parsed(expected);
  if (offered.length === 0 || typeof value !== "object" || value === null) return undefined;
  const whole = [value].flat().map((one) => {
    const { name, arguments: values } = Object(Object(one).function ?? one);
    return { name, arguments: parsed(values) };
  });
  if (whole.length > 0 && whole.every((call) => isOffered(call.name) && isObject(call.arguments)))
    return whole as Call[];
  if (!isObject(value)) return undefined;
  const lists = Object.entries(value);
  if (lists.length > 0 && lists.every(([name, list]) => isOffered(name) && Array.isArray(list) && list.every(isObject)))
    return lists.flatMap(([name, list]) => (list as Call["arguments"][]).map((one) => ({ name, arguments: one })));
  const name = isOffered(tool) ? tool : callsOf(recorded)?.[0]?.name;
  return name === undefined ? undefined : [{ name, arguments: value }];
}

/** A verdict on the calls and on each argument. The right calls are compared with them just as a variant's are. */
export async function gradeCalls(given: Call[], right: Call[], { exchange, setup }: Recorded): Promise<Label> {
  const question = { fields: setup?.task.fields, tools: { offered: exchange?.tools ?? [] } } as Question;
  const score = await TOOL_CALLS.pool?.([[{ answer: right, probability: 1 }]], question, { kind: "mean", given });
  return {
    verdict: score?.confidence === 1,
    fields: mapValues(score?.fields ?? {}, ({ confidence }) => confidence === 1),
  };
}
