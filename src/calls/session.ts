import { ENTAILMENT_LABELS, type Entailment, type Pair } from "../core/entailment.js";
import { failedCall, HowsureError, inputError, messageOf, option, unsupported } from "../core/errors.js";
import { chargeFor, type Ending, type Meter, type Try } from "../core/meter.js";
import {
  type GenerateRequest,
  type Model,
  type Pricing,
  type Purpose,
  type Receipt,
  type Reply,
  type ScoreRequest,
  type Scores,
  scoringCalls,
  type Warning,
} from "../core/model.js";
import { addCost, costOf } from "../core/price.js";
import { addUsage, type ModelUsed, noUsage, type Step } from "../core/result.js";
import type { Prompts } from "../prompts/versions.js";
import { abortable } from "../util/async.js";
import { at } from "../util/lists.js";
import { type Random, randomInt, seededRandom } from "../util/random.js";
import { factsOf } from "./model-facts.js";

/** Whether two answers to a question mean the same. */
export type JudgeFunction = (a: string, b: string, question: string) => boolean | Promise<boolean>;

type Call = { signal?: AbortSignal; meter: Meter };

export interface SessionOptions {
  /** Absent where the rows bring their own answers. */
  model?: Model;
  panel?: readonly Model[];
  judge?: Model | JudgeFunction;
  rewriter?: Model;
  /** All that randomness may depend on: the seed and the question. */
  origin: string;
  prompts: Prompts;
  signal?: AbortSignal;
}

let questionsBegun = 0;

/** The record of one question's calls, whichever models they went to. */
function newLedger() {
  return {
    turn: questionsBegun++,
    /** Its tokens and cost include the tries that failed, so they hold even if the question does. */
    usage: noUsage(),
    /** What the work would cost without a cache. */
    cost: { calls: 0, tokens: 0, dollars: 0 as number | null },
    warnings: [] as Warning[],
    steps: [] as Step[],
    servedBy: new Map<Model, Set<string>>(),
  };
}

/** The work on one question. Every call goes through here, to be checked and counted. */
export class Session {
  /** The models that the variants are dealt among, `model` first. Empty without one. */
  readonly members: Model[];
  readonly prompts: Prompts;

  constructor(
    readonly options: SessionOptions,
    readonly ledger = newLedger(),
  ) {
    this.members = options.model ? [options.model, ...(options.panel ?? [])] : [];
    this.prompts = options.prompts;
    // Every call listens to the signal, which Node.js would take for a leak.
    if (options.signal) globalThis.process?.getBuiltinModule?.("node:events").setMaxListeners(0, options.signal);
  }

  get model(): Model {
    if (!this.options.model) throw inputError("This needs a model, and none was given.");
    return this.options.model;
  }

  /** The same question's work on this one model. */
  on(model: Model): Session {
    return new Session({ ...this.options, model, panel: undefined }, this.ledger);
  }

  used(model: Model): ModelUsed {
    return { id: model.id, servedBy: [...(this.ledger.servedBy.get(model) ?? [])].sort() };
  }

  /** Each use has its own stream of random numbers, so variant 3 is the same however many variants there are. */
  random(...use: unknown[]): Random {
    return seededRandom(this.options.origin, ...use);
  }

  /** The request fields that make a reply sample number `index` of its use. */
  sample(use: string, index: number): { sample: number; seed: number } {
    return { sample: index, seed: randomInt(this.random(use, index), 2 ** 31) };
  }

  /** A warning is kept only the first time that its code comes up. */
  warn(code: string, message: string): void {
    if (!this.ledger.warnings.some((warning) => warning.code === code)) this.ledger.warnings.push({ code, message });
  }

  async generate(requests: GenerateRequest[], model = this.model): Promise<Reply[]> {
    const replies = await this.#call(model, requests, (call) => model.generate(requests, call));
    if (replies.some((reply) => typeof reply?.text !== "string")) throw badOutput(model, "a reply without text");
    if (replies.some(({ tokens }) => tokens?.some((token) => !Array.isArray(token?.alternatives)))) {
      throw badOutput(model, "tokens without their list of alternatives");
    }
    const pricing = await model.pricing?.();
    for (const reply of replies) this.#record(model, reply, 1, pricing);
    return replies;
  }

  /** Like `generate`, for calls that are no variant. They are kept as the result's steps. */
  async consult(purpose: Purpose, requests: GenerateRequest[], model = this.model): Promise<Reply[]> {
    if (requests.length === 0) return [];
    const replies = await this.generate(
      requests.map((request) => ({ ...request, purpose })),
      model,
    );
    replies.forEach(({ text }, index) => {
      const { messages, replyStart = "" } = at(requests, index);
      this.ledger.steps.push({ purpose, messages, reply: replyStart + text });
    });
    return replies;
  }

  async score(requests: ScoreRequest[]): Promise<Scores[]> {
    const { model } = this;
    const score = model.score?.bind(model);
    if (!score) throw cannotScore(model.id, "given text");
    const results = await this.#call(model, requests, (call) => score(requests, call));
    const pricing = await model.pricing?.();
    results.forEach((scores, index) => {
      const request = at(requests, index);
      const values = scores?.logLikelihoods;
      const isValid = (value: number | null) => (value === null ? request.skipBelow !== undefined : value < Infinity);
      if (values?.length !== request.continuations.length || !values.every(isValid)) {
        throw badOutput(model, "log-likelihoods that are missing or not numbers");
      }
      this.#record(model, scores, scoringCalls(model, request), pricing);
    });
    return results;
  }

  /** The judge, if it is an entailment model. */
  get entailer(): Model | undefined {
    const { judge } = this.options;
    return typeof judge === "object" && judge.capabilities?.entailment ? judge : undefined;
  }

  /** The entailment model's verdicts. They cost nothing, so they are not counted as calls. */
  async entail(pairs: Pair[]): Promise<Entailment[]> {
    const model = this.entailer as Required<Model>;
    const requests = pairs.map(({ premise, claim }) => ({
      purpose: "judge" as const,
      messages: [premise, claim].map((content) => ({ role: "user" as const, content })),
      replyStart: "",
      continuations: ENTAILMENT_LABELS,
      end: true,
    }));
    const results = await this.#call(model, requests, (call) => model.score(requests, call));
    return results.map(({ logLikelihoods }) => {
      const [supports = NaN, , contradicts = NaN] = logLikelihoods.map((value) => Math.exp(value ?? NaN));
      if (Number.isNaN(supports + contradicts)) throw badOutput(model, "chances that are not numbers");
      return { supports, contradicts };
    });
  }

  async #call<T>(model: Model, requests: unknown[], send: (call: Call) => Promise<T[]>): Promise<T[]> {
    const { signal } = this.options;
    signal?.throwIfAborted();
    if (requests.length === 0) return [];
    const ended: [Try, Ending][] = [];
    const meter: Meter = {
      turn: this.ledger.turn,
      warn: (code, message) => this.warn(code, message),
      open: (attempt) => (ending) => void ended.push([attempt, ending]),
    };
    let results: T[];
    try {
      results = await abortable(sent(model, send, { signal, meter }), signal);
    } finally {
      if (ended.length > 0 && factsOf(model).reportsTries) {
        const pricing = await model.pricing?.();
        for (const [attempt, ending] of ended) addUsage(this.ledger.usage, chargeFor(attempt, ending, pricing));
      }
    }
    if (results?.length !== requests.length)
      throw badOutput(model, `${results?.length} results for ${requests.length} requests`);
    return results;
  }

  #record(model: Model, receipt: Receipt, calls: number, pricing?: Pricing | null): void {
    const { usage, cost, servedBy } = this.ledger;
    const dollars = costOf(receipt.usage, pricing);
    const unmetered = factsOf(model).reportsTries ? { cost: 0 } : { ...receipt.usage, cost: dollars };
    addUsage(
      usage,
      receipt.cached
        ? { cachedCalls: calls, cost: pricing ? 0 : null }
        : { ...unmetered, calls: calls + (receipt.wastedCalls ?? 0) },
    );
    cost.calls += calls;
    cost.tokens += (receipt.usage?.inputTokens ?? 0) + (receipt.usage?.outputTokens ?? 0);
    cost.dollars = addCost(cost.dollars, dollars);
    if (receipt.servedBy) servedBy.set(model, (servedBy.get(model) ?? new Set<string>()).add(receipt.servedBy));
    for (const { code, message } of receipt.warnings ?? []) this.warn(code, message);
  }
}

/** A user's own model may throw anything, which becomes a failed call here. */
async function sent<T>(model: Model, send: (call: Call) => Promise<T>, call: Call): Promise<T> {
  try {
    return await send(call);
  } catch (error) {
    if (error instanceof HowsureError || call.signal?.aborted) throw error;
    throw failedCall(`${model.id} failed: ${messageOf(error)}`, error);
  }
}

export function cannotScore(id: string, what: string): HowsureError {
  const fix = `Set ${option("read")} to letters or vote.`;
  return unsupported(`${id} can't score ${what}, which the text reader needs. ${fix}`);
}

function badOutput(model: Model, what: string): HowsureError {
  return failedCall(`${model.id} returned ${what}.`);
}

/** The request field that starts a reply, for a model that can continue one. */
export function startingWith(model: Model, replyStart: string): { replyStart?: string } {
  return model.capabilities?.replyStart ? { replyStart } : {};
}
