import { CACHEABLE_TOKENS, estimateInput } from "../../calls/wrap-model.js";
import { CACHE_MARKS, type GenerateRequest, WHOLE_LIMIT } from "../../core/model.js";
import { type Call, canBeStrict } from "../../protocols/call.js";
import { fingerprint } from "../../util/random.js";

export const TRIMMING = ["top_p", "top_k", "min_p"];

/** Added to the token limit of a model that reasons before it replies, since the reasoning counts towards it. */
const REASONING_TOKENS = 8192;
const FEWEST_REASONING_TOKENS = 256;
const MOST_ALTERNATIVES = 20;

/** What a model has shown about itself. An absent entry means the usual. */
export interface Lessons {
  /** Fields that it doesn't take. "caching" stands for all that direct the prompt cache. */
  refused: string[];
  lengthField?: Call["lengthField"];
  topLogprobs?: number;
  /** The `top_k` that means no limit. Older versions of vLLM take only -1, and OpenRouter only 0. */
  noTopK?: number;
  logprobsAsCount?: boolean;
  reasonsFirst?: boolean;
  /** The room for reasoning that fitted beside a prompt of this size, after more did not. */
  room?: { reasoning: number; prompt: number };
}

/** A server that refuses one schema may take any other, so each has its own entries among the refused. */
export function schemaFields({ schema }: GenerateRequest) {
  const print = schema && fingerprint(schema);
  return { strict: `strict ${print}`, schema: `schema ${print}` };
}

/** The request as this model accepts it. */
export function callFor(request: GenerateRequest, lessons: Lessons, reasoningTokens = REASONING_TOKENS): Call {
  const { lengthField = "max_tokens", topLogprobs = MOST_ALTERNATIVES, logprobsAsCount = false, room } = lessons;
  const takes = (field: string) => !lessons.refused.includes(field);
  const fields = schemaFields(request);
  const schema = takes(fields.schema) ? request.schema : undefined;
  const prompt = estimateInput(request);
  const fitting = room ? room.reasoning + Math.max(0, room.prompt - prompt) : Infinity;
  const isMarked = request.messages.some((message) => message[CACHE_MARKS]);
  const untrimmed = { top_p: 1, top_k: lessons.noTopK ?? -1, min_p: 0 };
  return {
    ...request,
    maxTokens:
      request.maxTokens + (lessons.reasonsFirst && !request[WHOLE_LIMIT] ? Math.min(reasoningTokens, fitting) : 0),
    temperature: takes("temperature") ? request.temperature : undefined,
    seed: takes("seed") ? request.seed : undefined,
    // With no alternatives, a reply can't show that its probabilities are real.
    logprobs:
      request.logprobs !== undefined && takes("logprobs")
        ? Math.min(Math.max(1, request.logprobs), topLogprobs)
        : undefined,
    schema,
    strict: schema && takes(fields.strict) && (request.strict ?? canBeStrict(schema)),
    lengthField,
    logprobsAsCount,
    untrimmed: Object.fromEntries(Object.entries(untrimmed).filter(([field]) => takes(field))),
    directsCache: takes("caching") && (isMarked || prompt >= CACHEABLE_TOKENS),
    // OpenAI takes metadata only for a call that it may store.
    forbidsStoring: takes("store") && !JSON.stringify(request.carried?.handling ?? {}).includes('"metadata":'),
  };
}

const UNKNOWN_FIELD = /unknown|unrecogni[sz]ed|extra|unexpected|additional prop/i;
const TOO_LARGE =
  /context (?:length|window|size|limit)|max_model_len|too (?:large|long)|tokens per minute|(?:maximum|at most).*(?:output|completion) tokens|max_\w*tokens.*(?:less than|exceed)/i;

/** OpenRouter's 404 to a request with `require_parameters`. It doesn't say which field no upstream takes. */
export const NO_ENDPOINT = /No endpoints found that can handle the requested parameters/i;
/** What such a request can do without, in the order in which it is given up. */
const DISPENSABLE = [["top_k", "min_p"], ["seed", "top_p", "store", "caching"], ["logprobs"], ["temperature"]];

/** What a complaint about `call` suggests, likeliest first. Only a call that then succeeds proves any of it. */
export function guessesFrom(complaint: string, request: GenerateRequest, call: Call): Partial<Lessons>[] {
  const says = (pattern: RegExp) => pattern.test(complaint);
  if (says(NO_ENDPOINT)) return DISPENSABLE.map((refused) => ({ refused }));
  // Google spells top_k as topK.
  const named = (...fields: string[]) => ({
    refused: fields.filter((field) => says(new RegExp(`\\b${field.replace("_", "_?")}\\b`, "i"))),
  });
  const reasoning = Math.floor((call.maxTokens - request.maxTokens) / 2);
  const fields = schemaFields(request);
  return [
    says(/output limit was reached/i) && { reasonsFirst: true },
    says(/max_completion_tokens/) &&
      says(/\bmax_tokens/) &&
      says(/instead|support/i) && { lengthField: "max_completion_tokens" as const },
    says(TOO_LARGE) && reasoning >= FEWEST_REASONING_TOKENS && { room: { reasoning, prompt: estimateInput(request) } },
    says(/log.?prob/i) && call.logprobs !== undefined && aboutLogprobs(complaint, call),
    says(/prompt_cache|cache_control/) && call.directsCache && { refused: ["caching"] },
    says(/schema|grammar|response_format|(?:text|config)\.format/i) &&
      call.schema !== undefined && { refused: [call.strict ? fields.strict : fields.schema] },
    says(/\btop_?k\b/i) && says(/greater|at least|>=|or above|negative/i) && { noTopK: 0 },
    // Some models take either a temperature or top_p, and the temperature matters more.
    named(...TRIMMING),
    named("seed", "temperature", "store"),
    // A strict server may not say which field it doesn't know, and these two are the ones outside OpenAI's protocol.
    says(UNKNOWN_FIELD) && { refused: ["top_k", "min_p"] },
    // A server that knows no marks may object to the text being in parts, in any words.
    !says(TOO_LARGE) && call.directsCache && { refused: ["caching"] },
    says(UNKNOWN_FIELD) && { refused: ["store"] },
  ].filter((guess) => guess !== false);
}

function aboutLogprobs(complaint: string, { logprobs: asked = 0, logprobsAsCount }: Call): Partial<Lessons> {
  const cap = Number(
    /(?:less than or equal to|at most|<=|between 0 and|max allowed:|maximum(?: is| of)?) ?(\d+)/i.exec(complaint)?.[1],
  );
  if (cap > 1 && cap < asked) return { topLogprobs: cap };
  if (/\blogprobs\b.*\b(?:integer|number)\b/i.test(complaint) && !logprobsAsCount) return { logprobsAsCount: true };
  if (/top_logprobs/.test(complaint) && asked > 5 && !/support/i.test(complaint)) return { topLogprobs: 5 };
  return { refused: ["logprobs"] };
}

export function withLessons(known: Lessons, more: Partial<Lessons>): Lessons {
  return { ...known, ...more, refused: [...new Set([...known.refused, ...(more.refused ?? [])])] };
}

/** A reply that was cut off must not be taken from the cache once the user has allowed more room. */
export function roomScope({ reasoningTokens = REASONING_TOKENS }: { reasoningTokens?: number }): string {
  return reasoningTokens === REASONING_TOKENS ? "" : `#room=${reasoningTokens}`;
}

/** These trim no unlikely tokens by default, and refuse or ignore the fields that switch trimming off. */
const UNTRIMMED = /(?:^|\.)(?:(?:openai|anthropic|googleapis)\.com|(?:openai|cognitiveservices|ai)\.azure\.com)$/;
/** Their Chat Completions have no field `store`. */
const WITHOUT_STORE = /(?:^|\.)(?:googleapis\.com|mistral\.ai)$/;

/** What needs no call to find out about the model of this name on this host. */
export function knownOf(host: string, name: string): Lessons {
  return {
    refused: [
      ...(UNTRIMMED.test(host) || name.startsWith("claude-") ? TRIMMING : []),
      ...(WITHOUT_STORE.test(host) ? ["store"] : []),
    ],
    logprobsAsCount: /^api\.together\.(?:xyz|ai)$/.test(host),
    ...(/(?:^|\.)openrouter\.ai$/.test(host) && { noTopK: 0 }),
  };
}
