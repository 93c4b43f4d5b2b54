import { availableParallelism } from "node:os";
import type { Llama, LlamaModel, Token } from "node-llama-cpp";
import { allFinished } from "../../core/async.js";
import { HowsureError, inputError, messageOf } from "../../core/errors.js";
import { at, commonPrefixLength } from "../../core/lists.js";
import type { CallOptions, GenerateRequest, Reply, ScoreRequest, Scores } from "../../core/model.js";
import { createPromptTokenizer, type PromptTokenizer } from "./chat-prompt.js";
import { scoreContinuations, tokenizeContinuations } from "./continuations.js";
import { decode } from "./decode.js";
import { type Sequence, Sequences } from "./sequences.js";

export interface EngineOptions {
  /** At most the cores that the process may use, which is the default. */
  threads?: number;
  /** False keeps the model on the processor. By default it uses a GPU where there is one. */
  gpu?: boolean;
  /** False computes every prompt whole and alone. It is only useful to measure what sharing saves. */
  sharePrefixes?: boolean;
}

interface Prompt {
  index: number;
  tokens: Token[];
}

export async function startRuntime({ threads = Infinity, gpu = true }: EngineOptions): Promise<Llama> {
  try {
    const { getLlama, LlamaLogLevel } = await import("node-llama-cpp");
    const llama = await getLlama({ build: "never", gpu: gpu && "auto", logLevel: LlamaLogLevel.disabled });
    // The runtime's default is at least 4, and more threads than cores are up to 200 times slower.
    llama.maxThreads = Math.min(threads, availableParallelism(), llama.cpuMathCores);
    return llama;
  } catch (error) {
    throw new HowsureError(
      "model-unavailable",
      `The embedded runtime can't start (${messageOf(error).split("\n")[0]}). ` +
        "Install howsure with its optional dependencies, or use a hosted model.",
    );
  }
}

/** A loaded model. It takes one batch at a time. */
export class Engine {
  readonly tokenize: PromptTokenizer;
  readonly #sequences: Sequences;

  constructor(
    readonly model: LlamaModel,
    private readonly servedBy: string,
    { sharePrefixes = true }: EngineOptions,
  ) {
    this.tokenize = createPromptTokenizer(model);
    this.#sequences = new Sequences(model, sharePrefixes);
  }

  async generate(
    requests: GenerateRequest[],
    { signal, onResult, onText }: CallOptions<Reply> & { onText?: (text: string) => void },
  ): Promise<Reply[]> {
    const prompts = this.#promptsByPrefix(requests, () => 1);
    const roomFor = ({ index, tokens }: Prompt) =>
      Math.min(at(requests, index).maxTokens, this.model.trainContextSize - tokens.length - 1);
    const width = await this.#sequences.reserve(Math.max(...prompts.map((one) => one.tokens.length + roomFor(one))));
    // One token needs no batch, and rewinding one sequence is cheaper than copying it.
    const together = requests.some(({ maxTokens }) => maxTokens > 1) ? width : 1;
    const replies: Reply[] = [];
    while (prompts.length > 0) {
      const loaded: (Prompt & { sequence: Sequence; reused: number })[] = [];
      for (const prompt of prompts.splice(0, together)) {
        const busy = loaded.map(({ sequence }) => sequence);
        loaded.push({ ...prompt, ...(await this.#sequences.load(prompt.tokens.slice(0, -1), busy, signal)) });
      }
      await allFinished(
        loaded.map(async (one) => {
          const { index, tokens: prompt, sequence } = one;
          const request = at(requests, index);
          const reply = await decode({ request, prompt, sequence, maxTokens: roomFor(one), signal, onText });
          const usage = { inputTokens: prompt.length, reusedInputTokens: one.reused, ...reply.usage };
          replies[index] = { ...reply, usage, servedBy: this.servedBy };
          onResult?.(index, at(replies, index));
        }),
      );
    }
    return replies;
  }

  async score(requests: ScoreRequest[], { signal, onResult }: CallOptions<Scores>): Promise<Scores[]> {
    const continuations = requests.map((request) => tokenizeContinuations(this.model, request));
    const longest = (index: number) => Math.max(...at(continuations, index).map(({ length }) => length));
    const results: Scores[] = [];
    for (const { index, tokens } of this.#promptsByPrefix(requests, longest)) {
      await this.#sequences.reserve(tokens.length + longest(index));
      const { sequence, reused } = await this.#sequences.load(tokens.slice(0, -1), [], signal);
      const options = { skipBelow: at(requests, index).skipBelow, signal };
      const { logLikelihoods, computed } = await scoreContinuations(
        sequence,
        tokens,
        at(continuations, index),
        options,
      );
      const usage = { inputTokens: tokens.length - 1 + computed, reusedInputTokens: reused, outputTokens: 0 };
      results[index] = { logLikelihoods, usage, servedBy: this.servedBy };
      onResult?.(index, at(results, index));
    }
    return results;
  }

  /** Sorted, so that neighbours share the longest prefixes. A prompt that doesn't fit is refused, never cut. */
  #promptsByPrefix(requests: (GenerateRequest | ScoreRequest)[], replyTokens: (index: number) => number): Prompt[] {
    const limit = this.model.trainContextSize;
    const prompts = requests.map(({ messages, replyStart }, index) => {
      const tokens = this.tokenize(messages, replyStart);
      if (tokens.length + replyTokens(index) < limit) return { index, tokens };
      throw inputError(
        `The prompt has ${tokens.length} tokens, and the model's context holds ${limit} with the reply. ` +
          "Shorten the question or its context, or use a model with a longer context.",
      );
    });
    return prompts.sort((a, b) => {
      const fork = commonPrefixLength(a.tokens, b.tokens);
      return (a.tokens[fork] ?? -1) - (b.tokens[fork] ?? -1);
    });
  }
}
