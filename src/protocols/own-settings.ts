import type { Exchange } from "../core/conversation.js";
import type { Api } from "../core/model.js";
import { isObject, type JsonObject } from "../util/json.js";
import { defined } from "../util/lists.js";
import type { SdkCall } from "./ai-sdk-exchange.js";

/**
 * How an application asked for its reply, so that another model can be asked the same way. A field that is not named
 * below may hold a key, so only its name is kept.
 */
export interface OwnSettings {
  /** The API that the fields are written for. It is absent for the AI SDK, whose options are written as for Chat. */
  api?: Api;
  temperature?: number;
  maxTokens?: number;
  /** The fields that only the reply gets. */
  sampling: JsonObject;
  /** Those that its variants get too. */
  running: JsonObject;
  privacy: JsonObject;
  unkept: string[];
}

const SAMPLING =
  /^(?:top_[pk]|min_p|seed|stop(?:_sequences)?|(?:frequency|presence|repetition|repeat)_penalty|logit_bias)$/;
const RUNNING =
  /^(?:reasoning(?:_effort|_format)?|verbosity|text|thinking(?:_budget)?|output_config|enable_thinking|chat_template_kwargs|truncation|parallel_tool_calls|tool_choice)$/;
/** The AI SDK's other options have forms of their own, which no server takes. */
const RUNNING_IN_SDK = /^(?:reasoning_effort|parallel_tool_calls)$/;
const PRIVACY = /^(?:store|storage_routing|provider|inference_geo)$/;

const WHOLE_CALL = { hasTools: true, isAside: false };

function only(names: RegExp, fields: object = {}): JsonObject {
  return Object.fromEntries(Object.entries(fields).filter(([name, value]) => value != null && names.test(name)));
}

const numberIn = (...values: unknown[]) => values.find((value) => typeof value === "number");

export function settingsOnWire(api: Api, body: JsonObject, { carried }: Exchange): OwnSettings {
  const { answer = {}, handling } = carried?.(WHOLE_CALL) ?? {};
  return defined({
    api,
    temperature: numberIn(body.temperature),
    maxTokens: numberIn(body.max_completion_tokens, body.max_output_tokens, body.max_tokens),
    sampling: only(SAMPLING, body),
    running: only(RUNNING, answer),
    privacy: only(PRIVACY, handling),
    unkept: Object.keys(answer).filter((name) => !RUNNING.test(name)),
  });
}

export function settingsInSdk(call: SdkCall, { carried }: Exchange): OwnSettings {
  const { answer: { reasoning: effort, ...byProvider } = {}, handling = {} } = carried?.(WHOLE_CALL) ?? {};
  const onWire = (...groups: unknown[]) =>
    Object.fromEntries(
      groups
        .filter(isObject)
        .flatMap((group) => Object.entries(group))
        .map(([name, value]) => [name.replace(/[A-Z]/g, "_$&").toLowerCase(), value]),
    );
  const { temperature, max_output_tokens: maxTokens, stop_sequences: stop, ...rest } = onWire(call);
  const options = onWire(effort && { reasoningEffort: effort }, ...Object.values(byProvider));
  return defined({
    temperature: numberIn(temperature),
    maxTokens: numberIn(maxTokens),
    sampling: only(SAMPLING, { ...rest, stop }),
    running: only(RUNNING_IN_SDK, options),
    privacy: only(PRIVACY, onWire(...Object.values(handling))),
    unkept: Object.keys(options).filter((name) => !RUNNING_IN_SDK.test(name)),
  });
}
