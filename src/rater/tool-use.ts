import { parseCalls, sameTools } from "../answers/tool-calls.js";
import type { Exchange, ToolCall } from "../core/conversation.js";
import { inputError, option, unsupported } from "../core/errors.js";
import type { Tool, Warning } from "../core/model.js";
import type { QuestionInput } from "../core/question-input.js";
import type { Result } from "../core/result.js";
import { tidy } from "../pool/mean.js";
import { fingerprintOf, hasTools } from "../profiles/conditions.js";
import { type Prompts, promptsFor } from "../prompts/versions.js";
import { plainTools } from "../questions/same-schema.js";
import { toSchema } from "../questions/schema.js";
import { type Json, type JsonSchema, keepLongIntegers, tryParseJson } from "../util/json.js";
import { at, groupBy, mapValues, mean } from "../util/lists.js";
import { type AskOptions, settingsOf } from "./options.js";
import type { Prepared, QuestionExtras } from "./prepare.js";
import type { Rater } from "./rater.js";

/** The tools that a reply called, which may be none, and the share of the variants that called just those. */
export interface ToolChoice {
  answer: string[];
  confidence: number;
}

interface ToolUse extends Pick<QuestionExtras, "tools" | "ratesCalls"> {
  question: QuestionInput;
  warnings: Warning[];
  /** What the rating holds besides the result, or in place of a part of it. */
  extras?(result: Result): { answer?: Result["answer"]; toolChoice: ToolChoice };
}

const unrated = (why: string): Warning => ({
  code: "tool-choice-unrated",
  message: `The score doesn't cover whether a tool should be called, or which, because ${why}.`,
});

/** The question about a reply, widened to its choice of tool and its arguments wherever the application offered tools. */
export async function withToolUse(
  question: QuestionInput,
  exchange: Exchange,
  rater: Rater,
  options: AskOptions,
): Promise<ToolUse> {
  const { tools: offered, toolChoice: choice, reply } = exchange;
  const calls = reply.parts.filter((part) => part.type === "tool-call");
  const warnings = providerWarnings(exchange, calls.length > 0);
  if (calls.length === 0 && (offered.length === 0 || choice === "none")) return { question, warnings };
  const parsed = parseCalls(calls);
  const stray = calls.find((call) => !offered.some(({ name }) => name === call.name) || !parseCalls([call]));
  if (stray || !parsed)
    throw inputError(`The call to ${stray?.name} names no tool of the request, or its arguments are no JSON object.`);
  if (calls.length > 0 && settingsOf(options).sourced && !options.profile)
    throw unsupported(`${option("sourced")} checks the fields of a JSON reply, and can't check a tool's arguments.`);
  // A guarantee holds only for the score that was measured, and the rows of a table are asked without tools.
  if (options.profile && !hasTools(options.profile)) {
    const alone = calls.length > 0 && {
      type: "json" as const,
      ...argumentsAlone(offered, calls, promptsFor(options.profile)),
    };
    return {
      question: { ...question, ...alone },
      warnings: [...warnings, unrated("the profile was made without tools")],
    };
  }
  const names = calls.map(({ name }) => name);
  const extras = ({ evidence }: Result) => {
    const confidence = tidy(mean(evidence.map(({ called }) => Number(Boolean(called && sameTools(called, names))))));
    return { ...(calls.length > 0 && { answer: argumentsOf(calls) }), toolChoice: { answer: names, confidence } };
  };
  if (calls.length > 0) {
    const tools = { offered, choice, misfit: await misfitOf(offered, calls) };
    const { task, pins } = options.profile ?? {};
    // A profile's fields are arguments of its own tools, unless it is for replies that follow a schema.
    const isOwn = !task?.schema && pins?.fingerprints.tools === fingerprintOf([plainTools(offered), choice]);
    const fields = options.fields ?? (isOwn ? task?.fields : undefined);
    return { question: { fields, ...question, answer: parsed }, tools, ratesCalls: true, warnings, extras };
  }
  const tools = { offered, choice };
  if (writesOwnReplies(rater.prepare({ ...question, answer: undefined }, { tools })))
    return { question, tools, warnings, extras };
  return { question, warnings: [...warnings, unrated("this method's variants can't call one")] };
}

/** Only a variant that writes a reply of its own, and doesn't pick a letter or judge, is free to call a tool instead. */
function writesOwnReplies({ method: { read, pool, propose, claims } }: Prepared): boolean {
  return (read === "vote" || read === "stated") && pool === "mean" && !propose && !claims;
}

/** No variant gets a tool that the provider would run. That is unfair where the reply rests on what only it saw. */
function providerWarnings(exchange: Exchange, hasCalls: boolean): Warning[] {
  const { providerRuns = [], citesRuns, hasOtherTools, toolChoice } = exchange;
  const isHidden = providerRuns.includes(undefined);
  const wasForced = providerRuns.length > 0 && toolChoice === "required" && !hasCalls;
  if ((isHidden && (citesRuns || hasCalls)) || wasForced)
    throw unsupported(
      "The reply rests on a tool that the provider ran. No tool is run for a variant, so there is nothing fair to compare.",
    );
  if (!hasOtherTools && providerRuns.length === 0) return [];
  const message = `The variants were asked without the provider's own tools${isHidden ? ", and without what those found" : ""}.`;
  return [{ code: "provider-tools", message }];
}

function schemaOf(offered: Tool[], tool: string): JsonSchema {
  return { type: "object", ...offered.find(({ name }) => name === tool)?.parameters };
}

const valuesOf = (call: ToolCall) =>
  tryParseJson(keepLongIntegers(call.arguments.trim() || "{}")) as Exclude<Json, null>;

async function misfitOf(offered: Tool[], calls: ToolCall[]): Promise<string | undefined> {
  for (const call of calls) {
    const outcome = await toSchema(schemaOf(offered, call.name)).validate(
      tryParseJson(call.arguments.trim() || "{}") as Json,
    );
    if ("problem" in outcome) return `The call to ${call.name} doesn't fit its schema: ${outcome.problem}`;
  }
  return undefined;
}

/** One call's arguments as they are; several calls' as a list under each tool's name. */
function argumentsOf(calls: ToolCall[]): Exclude<Json, null> {
  if (calls.length === 1) return valuesOf(at(calls, 0));
  return mapValues(Object.fromEntries(groupBy(calls, ({ name }) => name)), (some) => some.map(valuesOf));
}

/** The variants are told which tools to call, and write the arguments as a structured answer. */
function argumentsAlone(offered: Tool[], calls: ToolCall[], prompts: Prompts): QuestionInput {
  const used = [...new Set(calls.map(({ name }) => name))].map((name) => {
    const description = offered.find((tool) => tool.name === name)?.description;
    return { name, schema: schemaOf(offered, name), about: description ? `${name} (${description})` : name };
  });
  const [first, answer] = [at(used, 0), argumentsOf(calls)];
  if (calls.length === 1) return { instruction: prompts.oneCall(first.about), schema: first.schema, answer };
  return {
    instruction: prompts.severalCalls(used.map(({ about }) => about).join("; ")),
    schema: {
      type: "object",
      properties: Object.fromEntries(used.map(({ name, schema }) => [name, { type: "array", items: schema }])),
      // References start from the root, so their targets move there.
      $defs: Object.assign({}, ...used.map(({ schema }) => schema.$defs)),
    },
    answer,
  };
}
