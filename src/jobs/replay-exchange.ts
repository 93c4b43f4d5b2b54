import { Session } from "../calls/session.js";
import { estimateTokens } from "../calls/wrap-model.js";
import { type Exchange, type Turn, turnAsText } from "../core/conversation.js";
import { codeOf, inputError, messageOf } from "../core/errors.js";
import { type Api, LIKELY_TOKENS, type Model, WHOLE_LIMIT } from "../core/model.js";
import { addUsage, noUsage, type Result, type Usage } from "../core/result.js";
import { LATEST_PROMPTS } from "../prompts/versions.js";
import { thinkingBudget } from "../protocols/call.js";
import { carrying } from "../protocols/carried-fields.js";
import { callPart, textPart } from "../protocols/request-parts.js";
import { messagesOf } from "../protocols/tool-turns.js";
import { escapeSlots } from "../questions/slots.js";
import { questionOf } from "../rater/exchange-question.js";
import type { AskOptions } from "../rater/options.js";
import { rateExchange } from "../rater/rate-reply.js";
import { createRater } from "../rater/rater.js";
import type { Recorded } from "../traffic/recorded.js";
import { isUnratable } from "../traffic/recorded-reply.js";
import { toRecorded } from "../traffic/to-recorded.js";
import type { JsonSchema } from "../util/json.js";
import { defined } from "../util/lists.js";

export interface Replay {
  /** How to rate it, as a server's settings would say. */
  options: AskOptions & { model: Model };
  /** The API that the model is called through, if it is on a server. */
  api?: Api;
  /** Whether the model writes a reply of its own. If not, the recorded reply is rated again. */
  writes: boolean;
  /** It takes the place of the recorded system prompt. */
  system?: string;
  /** The schema as the variants had it. A library's schema reaches them in another spelling than it reaches the provider. */
  schema?: JsonSchema;
  /** The model has its own level of reasoning, in place of the recorded one. */
  setsEffort?: boolean;
  /** A dry run's replies mean nothing, so the recorded one stands in when the cost of rating is counted. */
  dryRun?: boolean;
}

export interface Replayed {
  recorded: Recorded;
  result: Pick<Result, "evidence" | "warnings">;
  usage: Usage;
}

/** For a request that set no limit. */
const MAX_TOKENS = 4096;

/** Whether the recorded settings are written for this API. */
export function fitsApi({ settings }: Recorded, api: Api | undefined): boolean {
  return (settings?.api ?? "chat") === api;
}

/** The exchange as it would have been recorded from a service with these settings. A failed call is part of that. */
export async function replayExchange(old: Recorded, replay: Replay, signal?: AbortSignal): Promise<Replayed> {
  const { system, writes, dryRun } = replay;
  const isPlain = !old.exchange && system !== undefined;
  const messages = replay.options.messages?.filter(({ role }) => role !== "system");
  const options = { ...replay.options, ...(isPlain && { system: escapeSlots(system), messages }), signal };
  const own = ownFields(old, replay);
  const seen = { id: old.id, route: old.route, settings: old.settings, options };
  const usage = noUsage();
  let exchange: Exchange | undefined = old.exchange && {
    ...old.exchange,
    turns: system === undefined ? old.exchange.turns : withSystem(old.exchange.turns, system),
    ...carrying({ ...own.running, ...own.privacy }),
  };
  try {
    if (exchange && writes) {
      const written = await writeReply(exchange, old, { ...replay, options }, usage);
      exchange = { ...exchange, ...(!dryRun && written) };
    }
    const { rating, record } = exchange
      ? await rateExchange({ ...exchange, schema: exchange.schema && (replay.schema ?? exchange.schema) }, options)
      : await rateQuestion(old, options);
    addUsage(usage, record.result.usage);
    const recorded = { ...toRecorded({ ...seen, exchange, rating, record }), time: old.time };
    return { recorded, result: { evidence: record.result.evidence, warnings: rating.warnings }, usage };
  } catch (error) {
    const code = codeOf(error);
    if (signal?.aborted || code === "limit" || code === "model-unavailable") throw error;
    addUsage(usage, Object(error).usage ?? {});
    const recorded = {
      ...toRecorded({ ...seen, exchange, rating: { error: messageOf(error), code } }),
      time: old.time,
    };
    if (!isUnratable(recorded)) throw Object.assign(new Error(messageOf(error)), { usage, recorded });
    return { recorded, result: { evidence: [], warnings: [{ code: "unrated", message: messageOf(error) }] }, usage };
  }
}

async function rateQuestion(old: Recorded, options: AskOptions) {
  if (!old.asked.question && !old.asked.messages) throw inputError(old.failure?.error ?? "It holds no question.");
  const record = await createRater(options).rate(options);
  return { rating: record.result, record };
}

function withSystem(turns: Turn[], system: string): Turn[] {
  const others = turns.filter(({ role }) => role !== "system");
  return system ? [{ role: "system", parts: [textPart(system)] }, ...others] : others;
}

function ownFields(old: Recorded, { api, setsEffort }: Replay) {
  const { sampling = {}, running = {}, privacy = {} } = (fitsApi(old, api) && old.settings) || {};
  const kept = Object.entries(running).filter(([name]) => !setsEffort || !/^reasoning|^output_config/.test(name));
  // What the service had the provider keep, a replay need not.
  return {
    sampling,
    running: Object.fromEntries(kept),
    privacy: { ...privacy, ...(privacy.store && { store: false }) },
  };
}

async function writeReply(exchange: Exchange, old: Recorded, replay: Replay, usage: Usage) {
  const { turns, schema, strict, tools, toolChoice } = exchange;
  const { model, signal } = replay.options;
  // A conversation that no variant could be shown is refused before anything is paid for.
  questionOf({ ...exchange, isComplete: true }, replay.options);
  const { sampling, running, privacy } = ownFields(old, replay);
  // An id is name@address, or provider:name through the AI SDK.
  const [was, is] = [old.model, model.id].map((id) => /^(?:[\w.-]+:(?!.*@))?([^@#]*)(@[^#]*)?/.exec(id) ?? []);
  const [isSameModel, isSameServer] = [1, 2].map((part) => was?.[part] === is?.[part]);
  const session = new Session({ model, origin: "", prompts: LATEST_PROMPTS, signal });
  const request = defined({
    purpose: "answer" as const,
    messages: messagesOf(turns, LATEST_PROMPTS, fitsApi(old, replay.api) && (isSameModel || isSameServer)),
    temperature: old.settings?.temperature ?? 1,
    maxTokens: old.settings?.maxTokens ?? MAX_TOKENS,
    sample: 0,
    schema,
    strict: schema && strict,
    ...(tools.length > 0 && { tools, toolChoice }),
    carried: { answer: { ...sampling, ...running }, handling: privacy },
  });
  const likely = { [LIKELY_TOKENS]: Math.max(1, estimateTokens(turnAsText(exchange.reply, LATEST_PROMPTS))) };
  // A model that didn't reason was given no room for it, so another one still needs some.
  const isWhole = old.settings?.maxTokens !== undefined && (isSameModel || thinkingBudget(running) > 0);
  const [reply] = await session
    .generate([{ ...request, ...likely, [WHOLE_LIMIT]: isWhole }])
    .finally(() => addUsage(usage, session.ledger.usage));
  const { text = "", toolCalls = [], finish = "stop" } = reply ?? {};
  const turn: Turn = { role: "assistant", parts: [textPart(text), ...toolCalls.map(callPart)] };
  return { reply: turn, isComplete: finish === "stop" };
}
