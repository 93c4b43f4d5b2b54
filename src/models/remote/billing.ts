import type { Ending } from "../../core/meter.js";
import { type Billed, type TokenUsage, WHOLE_LIMIT } from "../../core/model.js";
import { type Call, thinkingBudget } from "../../protocols/call.js";
import { outputLimit } from "../../protocols/responses-request.js";
import { mostUsage } from "../most-usage.js";
import { Failure, verdictOn } from "./failure.js";

/** The most that a try can use. `settings` are an AI SDK model's own, which may name a tier. */
export function mostOfCall(call: Call, model: string, { n = 1, api = "", settings = {} } = {}): Billed {
  const limit = api === "chat" || api === "messages" ? call.maxTokens : outputLimit(call);
  // Messages and the AI SDK add a budget for thinking to the limit, and other servers spend it beside the limit.
  const maxTokens =
    limit + (api === "messages" && call[WHOLE_LIMIT] ? 0 : thinkingBudget(call.carried?.answer, settings));
  const tier = tierAsked(call.carried?.handling, call.carried?.answer, settings);
  // A request for the cheaper tier is not counted on.
  return { ...mostUsage({ ...call, maxTokens }, model, n), ...(tier && tier !== "flex" && { tier }) };
}

/** The tier that a reply names is the one that is charged, since a request for priority can be turned down. */
export function billedFor(usage: TokenUsage | undefined, reply: unknown, call?: Call): Billed | undefined {
  const named = tierIn(reply) ?? tierIn(Object(reply).usage);
  const tier = named ? known(named) : call?.carried && tierAsked(call.carried.handling, call.carried.answer);
  return usage && tier ? { ...usage, tier } : usage;
}

function tierIn(fields: unknown): unknown {
  const { speed, service_tier: wire, serviceTier: sdk } = Object(fields);
  return speed === "fast" ? speed : (wire ?? sdk);
}

/** The AI SDK keeps each provider's fields under its name. */
function tierAsked(...sets: (object | undefined)[]): Billed["tier"] {
  return sets
    .flatMap((fields) => [fields, ...Object.values(fields ?? {})])
    .map((fields) => known(tierIn(fields)))
    .find(Boolean);
}

function known(tier: unknown): Billed["tier"] {
  return tier === "priority" || tier === "fast" || tier === "flex" ? tier : undefined;
}

/** Statuses of a server that has not begun: it is overloaded or down. */
const TURNED_AWAY = [503, 529];

/** Only a server that was never reached, or that turned the request away, is sure to charge nothing. */
export function endingAfter(error: unknown): Ending {
  if (!(error instanceof Failure)) return "lost";
  const { status, unreachable } = error.details;
  if (status === undefined) return unreachable ? "free" : "lost";
  if (status >= 500) return TURNED_AWAY.includes(status) ? "free" : "lost";
  // Azure charges for a prompt that its filter blocks, and a model that ran out of room has worked too.
  const hasWorked = status === 408 || verdictOn(error) === "blocked" || /output limit was reached/i.test(error.message);
  return hasWorked ? "lost" : "free";
}
