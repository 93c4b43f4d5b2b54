import type { Exchange } from "../core/conversation.js";
import type { JsonObject } from "../util/json.js";
import { carrying, HANDLING, holdsSources, type Kind } from "./carried-fields.js";

/** Options that have the provider run a tool or store a turn, and those that a variant sets for itself. */
const NEVER =
  /search|ground|retrieval|mcp|plugin|container|^(?:allowed|max)Tool|logprobs|logit|prediction|^(?:include|instructions|background|cacheControl|promptCacheOptions|maxCompletionTokens|strictJsonSchema|thread|resumption)$/i;

/** Each provider names its options its own way, so one that is not known to bring sources counts as a setting of the model. */
function kindOf(name: string, value: unknown): Kind {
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
  const each = Object.entries(providerOptions).map(([provider, own]) => ({ provider, ...carrying(own ?? {}, kindOf) }));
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
