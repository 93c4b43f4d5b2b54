import type { Exchange } from "../core/conversation.js";
import { type HowsureError, unsupported } from "../core/errors.js";
import type { JsonObject } from "../util/json.js";

// Which fields of an application's request its variants take over. One that is not listed here is taken over too.

const words = (text: string) => new Set(text.split(/\s+/));

/** For privacy, routing and billing. They can't change the reply. */
const HANDLING = words(`store storage_routing access_programs service_tier safety_identifier user metadata moderation
  prompt_cache_key prompt_cache_retention cache_salt provider inference_geo speed billing_policy`);
/** The same, of Azure, of gateways and of servers that one runs oneself. */
const BOOKKEEPING = words(`user_security_context priority session_id trace litellm_metadata litellm_session_id no-log
  keep_alive`);

/** How the model is run. Another model does without them. */
const SETTINGS = words(`reasoning reasoning_effort verbosity text thinking output_config enable_thinking thinking_budget
  chat_template_kwargs truncation transforms lora image extra_body reasoning_format include_reasoning safe_prompt`);

/** Providers refuse these without tools. */
const WITH_TOOLS = words("parallel_tool_calls tool_choice");

/** Those that are read into the exchange, and those of sampling, form and delivery, which a variant sets for itself. */
const OWN = words(`model messages input system instructions tools functions function_call response_format output_format
  stream stream_options include usage background background_options modalities audio prediction n best_of echo
  max_tokens max_completion_tokens max_output_tokens min_tokens n_predict stop stop_sequences stop_token_ids ignore_eos
  temperature top_p top_k min_p top_a typical_p seed random_seed frequency_penalty presence_penalty repetition_penalty
  repeat_penalty logit_bias logprobs top_logprobs prompt_logprobs guided_json guided_choice guided_regex guided_grammar
  structured_outputs grammar json_schema add_generation_prompt continue_final_message cache_control cache_prompt
  prompt_cache_options id_slot request_id diagnostics server_timeout_minutes timings_per_token
  context_management compaction resumption thread models route fallbacks fallback_credit_token
  web_search_options plugins mcp_servers container max_tool_calls`);

/** By their names, these would add each variant to a stored conversation, or have the provider run a tool for it. */
const STORES = /thread|conversation|chat_?id/i;
const RUNS = /search|ground|mcp|plugin|connector/i;
/** These bring text that the answer rests on. */
const SOURCES = /document|source|cached_?content|previous_?response_?id/i;

export function heldByProvider(field: string): HowsureError {
  return unsupported(
    `Through ${field}, the provider holds a part of the prompt that no variant can be shown. Send the whole conversation to get a score.`,
  );
}

/** A thread that the request only opens holds nothing yet, so the variants do without it. */
export function checkThread(thread: unknown): void {
  if (thread && Object(thread).type !== "create") throw heldByProvider("thread");
}

type Kind = "handling" | "setting" | "with tools" | "source" | "unknown" | "own";

function holdsSources(name: string, value: unknown): boolean {
  // Gemini's own fields are nested in this one.
  const names = /^extra_?body$/i.test(name) ? JSON.stringify(value).match(/"\w+":/g) : [name];
  return Boolean(names?.some((one) => SOURCES.test(one)));
}

function wireKind(name: string, value: unknown): Kind {
  if (OWN.has(name)) return "own";
  if (HANDLING.has(name) || BOOKKEEPING.has(name)) return "handling";
  if (WITH_TOOLS.has(name)) return "with tools";
  if (holdsSources(name, value)) return "source";
  if (SETTINGS.has(name)) return "setting";
  if (value && STORES.test(name)) throw heldByProvider(name);
  if (value && RUNS.test(name))
    throw unsupported(`The reply may rest on what the provider found through ${name}. No tool is run for a variant.`);
  return "unknown";
}

/** Sorts a request's fields by the calls that they go on. */
export function carrying(request: object, kindOf = wireKind): Required<Pick<Exchange, "carried" | "onlyForItsModel">> {
  const fields = Object.entries(request).flatMap(([name, value]) =>
    value == null ? [] : { name, value, kind: kindOf(name, value) },
  );
  const ofKinds = (...kinds: (Kind | false)[]) => fields.filter(({ kind }) => kinds.includes(kind));
  const pick = (...kinds: (Kind | false)[]): JsonObject | undefined => {
    const found = ofKinds(...kinds);
    return found.length > 0 ? Object.fromEntries(found.map(({ name, value }) => [name, value])) : undefined;
  };
  return {
    onlyForItsModel: ofKinds("source", "unknown").map(({ name }) => name),
    carried: ({ hasTools, isAside }) => ({
      handling: pick("handling"),
      answer: pick("setting", "unknown", hasTools && "with tools", !isAside && "source"),
    }),
  };
}

/** Options that have the provider run a tool or store a turn, and those that a variant sets for itself. */
const NEVER =
  /search|ground|retrieval|mcp|plugin|container|^(?:allowed|max)Tool|logprobs|logit|prediction|^(?:include|instructions|background|cacheControl|promptCacheOptions|maxCompletionTokens|strictJsonSchema|thread|resumption)$/i;

/** Each provider names its options its own way, so one that is not known to bring sources counts as a setting of the model. */
function sdkKind(name: string, value: unknown): Kind {
  if (NEVER.test(name)) return "own";
  const onWire = name.replace(/[A-Z]/g, "_$&").toLowerCase();
  if (/^(?:parallel_tool_calls|disable_parallel_tool_use)$/.test(onWire)) return "with tools";
  if (name === "previousResponseId") return "source";
  if (HANDLING.has(onWire)) return "handling";
  return holdsSources(name, value) ? "unknown" : "setting";
}

/** What variants take over of a call's `providerOptions`, and of version 7's `reasoning`. */
export function carryingOptions(
  providerOptions: Record<string, JsonObject>,
  reasoning = "provider-default",
): Pick<Exchange, "carried" | "onlyForItsModel"> {
  const each = Object.entries(providerOptions).map(([provider, own]) => ({
    provider,
    ...carrying(own ?? {}, sdkKind),
  }));
  const level = reasoning === "provider-default" ? [] : [["reasoning", reasoning]];
  return {
    onlyForItsModel: each.flatMap(({ onlyForItsModel }) => onlyForItsModel),
    carried(call) {
      const half = (name: "answer" | "handling", more: unknown[][] = []) => {
        const all = [...each.map(({ provider, carried }) => [provider, carried(call)?.[name]]), ...more];
        const found = all.filter(([, fields]) => fields);
        return found.length > 0 ? Object.fromEntries(found) : undefined;
      };
      return { answer: half("answer", level), handling: half("handling") };
    },
  };
}
