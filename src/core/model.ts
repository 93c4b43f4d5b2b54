import type { Json, JsonObject, JsonSchema } from "../util/json.js";
import type { Meter } from "./meter.js";
import type { APIS } from "./names.js";
import type { Billed, Pricing } from "./usage.js";

export type { Billed, Pricing, TokenUsage } from "./usage.js";

/**
 * An image or a PDF. Its bytes are behind a function, so that results and cache keys hold only their digest.
 * A `url` or a `fileId` is passed on to the provider, and never fetched.
 */
export type Attachment = { name?: string; mediaType: string; detail?: string; pages?: number } & (
  | { sha256: string; base64(): string }
  | { url: string }
  | { fileId: string }
);

/** As a symbol, it stays out of all JSON, so a mark changes neither a result nor a cache key. */
export const CACHE_MARKS = Symbol("cache marks");

export interface Message {
  role: "system" | "user" | "assistant";
  content: string;
  /** They stand before `content`. */
  attachments?: Attachment[];
  /** @internal What `content` tells in words, for an API that has a form of its own for that. */
  tool?: ToolTurn;
  /** @internal Places in `content`, in rising order, up to which other requests will have the same prompt. */
  [CACHE_MARKS]?: number[];
}

/** A reply that called tools, or what those returned. */
export type ToolTurn =
  | {
      text: string;
      thinking?: JsonObject[];
      calls: { id: string; name: string; arguments: string; signed?: JsonObject }[];
    }
  | { results: { id: string; text: string }[] };

export interface Tool {
  name: string;
  description?: string;
  parameters?: JsonSchema;
  strict?: boolean;
}

/** The wire formats that a model can be called in. */
export type Api = (typeof APIS)[number];

/** What a request is for. It reaches neither a provider nor the cache's key. */
export type Purpose =
  | "answer"
  | "answer again"
  | "propose"
  | "rewrite"
  | "template"
  | "judge"
  | "p-true"
  | "stated confidence"
  | "check claims";

/** A dry run takes this as a request's reply. As a symbol, it stays out of all JSON. */
export const LIKELY_REPLY = Symbol("likely reply");

/** A dry run counts this many tokens for the reply, in place of a share of the limit. */
export const LIKELY_TOKENS = Symbol("likely tokens");

/** `maxTokens` is an application's own limit, which has room for thinking already. */
export const WHOLE_LIMIT = Symbol("whole limit");

export interface GenerateRequest {
  purpose?: Purpose;
  /** @internal */
  [LIKELY_REPLY]?: string;
  /** @internal */
  [LIKELY_TOKENS]?: number;
  /** @internal */
  [WHOLE_LIMIT]?: boolean;
  messages: Message[];
  /** Text that the reply continues. Set only for a model that declares `capabilities.replyStart`. */
  replyStart?: string;
  temperature: number;
  /** The limit on the visible reply. */
  maxTokens: number;
  /** Numbers the samples of one prompt, since they must never share a cache entry. */
  sample: number;
  seed?: number;
  /** Asks for each token's log-probability, with this many alternatives. */
  logprobs?: number;
  /** Tokens to list among the alternatives whatever their rank, if the model can. */
  watchTokens?: string[];
  /** A pattern that matches a reply that holds all that is needed. The model may stop there. */
  completeWhen?: string;
  /** The reply should be JSON of this shape. */
  schema?: JsonSchema;
  /** Whether the application asked for `schema` to be enforced. By default, it is if it qualifies. */
  strict?: boolean;
  /** Tools that the reply may call. None is ever run. */
  tools?: Tool[];
  toolChoice?: "auto" | "required" | "none" | { name: string };
  /** @internal Fields of an application's own request, in its wire format or as the AI SDK's `providerOptions`. */
  carried?: {
    /** The application's wire format. The request is sent in it, whatever the model's usual one. */
    api?: Api;
    /** Those that can change the reply. They are part of the cache's key. */
    answer?: Record<string, Json>;
    /** Those for privacy, routing and billing. */
    handling?: Record<string, Json>;
    /** They may hold keys, so they go to the server and nowhere else. */
    headers?: Record<string, string>;
  };
}

export interface TokenChance {
  text: string;
  logprob: number;
}

export interface ReplyToken extends TokenChance {
  alternatives: TokenChance[];
}

export interface Warning {
  code: string;
  message: string;
}

/** What any call reports about itself. */
export interface Receipt {
  usage?: Billed;
  /** The model that really answered, where the server names it. */
  servedBy?: string;
  cached?: boolean;
  /** Calls that were answered and paid for, but thrown away, before this one. `usage` includes their tokens. */
  wastedCalls?: number;
  warnings?: Warning[];
}

export interface Reply extends Receipt {
  /** Without the request's `replyStart`. */
  text: string;
  /** "stop" if absent. */
  finish?: "stop" | "length" | "refusal";
  tokens?: ReplyToken[];
  /** The arguments are JSON text, as the model wrote it. */
  toolCalls?: { name: string; arguments: string }[];
}

export interface ScoreRequest {
  purpose?: Purpose;
  messages: Message[];
  replyStart: string;
  continuations: string[];
  /** Also score that the reply ends there. Otherwise "card" would always beat "card arrival". */
  end: boolean;
  /** A continuation this far below the best, in log-likelihood, may be left unscored. */
  skipBelow?: number;
}

export interface Scores extends Receipt {
  /** One for each continuation; null where it was skipped. */
  logLikelihoods: (number | null)[];
}

export interface CallOptions<T> {
  signal?: AbortSignal;
  /** A model may report each result as it arrives, so that a cache keeps it even if the batch later fails. */
  onResult?: (index: number, result: T) => void;
  /** @internal */
  meter?: Meter;
}

export interface Capabilities {
  /** False saves asking for log-probabilities. If absent, the replies tell. */
  logprobs?: boolean;
  /** It continues a given start of the reply. */
  replyStart?: boolean;
  /** `score` takes one call for all continuations, not one for each. */
  sharedScoring?: boolean;
  /** @internal Its letters were measured to understate its preference among labels, which `auto` makes up for. */
  understatesLabels?: boolean;
  /** @internal It writes nothing, and `score` rates whether its first message entails its second. */
  entailment?: boolean;
}

/** A language model. It takes batches, so that it can see their shared prefixes, and rejects when any call fails. */
export interface Model {
  readonly version: 1;
  /** Names everything that affects its replies. Caches and profiles rely on it, so it never holds a key. */
  readonly id: string;
  readonly capabilities?: Capabilities;
  /** How many calls it can usefully work on at once. */
  readonly concurrency?: number;
  generate(requests: GenerateRequest[], options?: CallOptions<Reply>): Promise<Reply[]>;
  score?(requests: ScoreRequest[], options?: CallOptions<Scores>): Promise<Scores[]>;
  /** One reply, with its text passed to `onText` as it is written. */
  stream?(request: GenerateRequest, options: { signal?: AbortSignal; onText: (text: string) => void }): Promise<Reply>;
  /** @internal Resolves to the cost of a call in US dollars, by its tokens, or to null if the price is unknown. */
  pricing?(): Promise<Pricing | null>;
  /** @internal On a cached model: the same, with this wrapper between the cache and the real calls. */
  beneathCache?(wrap: (model: Model) => Model): Model;
}

/** Calls or rows at once, where neither the user nor the model says. */
export const DEFAULT_CONCURRENCY = 8;

/** For each try of a call to a server. */
export const DEFAULT_TIMEOUT_MS = 120_000;

export type ModelFunction = (
  request: GenerateRequest,
  options: { signal?: AbortSignal },
) => string | Reply | Promise<string | Reply>;

/** How many calls a request to `score` costs. */
export function scoringCalls(model: Model, request: ScoreRequest): number {
  return model.capabilities?.sharedScoring ? 1 : request.continuations.length;
}

/** A remote model's id, `name@https://host/path`, without where it runs. */
export function withoutAddress(id: string): string {
  return id.replace(/@https?:\/\/[^#]*/, "");
}

/** A reply that ended with nothing written. It is usually a passing fault of the server, and no opinion of the model. */
export function isBlank({ text, finish = "stop", tokens, toolCalls }: Partial<Reply>): boolean {
  return text?.trim() === "" && finish === "stop" && !tokens?.length && !toolCalls?.length;
}
