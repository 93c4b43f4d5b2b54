import { availableParallelism } from "node:os";
import type { Llama, LlamaModel, Token } from "node-llama-cpp";
import { reportEach } from "../../calls/wrap-model.js";
import { inputError, messageOf, unavailable } from "../../core/errors.js";
import type { CallOptions, GenerateRequest, Receipt, Reply, ScoreRequest, Scores } from "../../core/model.js";
import { at, commonPrefixLength } from "../../util/lists.js";
import { Batcher, type Job, type Steps } from "./batcher.js";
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
    throw unavailable(
      `The embedded runtime can't start (${messageOf(error).split("\n")[0]}). ` +
        "Install howsure with its optional dependencies, or use a hosted model.",
    );
  }
}

/** A loaded model. */
export class Engine {
  readonly tokenize: PromptTokenizer;
  readonly #batcher: Batcher;

  constructor(
    readonly model: LlamaModel,
    private readonly servedBy: string,
    { sharePrefixes = true }: EngineOptions,
  ) {
    this.tokenize = createPromptTokenizer(model);
    this.#batcher = new Batcher(new Sequences(model, sharePrefixes));
  }

  generate(
    requests: GenerateRequest[],
    { onText, ...call }: CallOptions<Reply> & { onText?: (text: string) => void },
  ): Promise<Reply[]> {
    const jobs = this.#promptsByPrefix(requests, () => 1).map(({ index, tokens: prompt }) => {
      const request = at(requests, index);
      const room = Math.min(request.maxTokens, this.model.trainContextSize - prompt.length - 1);
      const steps = (sequence: Sequence, reused: number) =>
        decode({ request, prompt, reused, sequence, maxTokens: room, signal: call.signal, onText });
      return { index, prompt, size: prompt.length + room, isBrief: room === 1, steps };
    });
    return this.#runAll(jobs, call);
  }

  score(requests: ScoreRequest[], call: CallOptions<Scores>): Promise<Scores[]> {
    const continuations = requests.map((request) => tokenizeContinuations(this.model, request));
    const longest = (index: number) => Math.max(...at(continuations, index).map(({ length }) => length));
    const jobs = this.#promptsByPrefix(requests, longest).map(({ index, tokens: prompt }) => {
      const options = { skipBelow: at(requests, index).skipBelow, signal: call.signal };
      const steps = (sequence: Sequence, reused: number): Steps<Scores> => ({
        async next() {
          const loaded = sequence.nextTokenIndex;
          const { logLikelihoods, computed } = await scoreContinuations(
            sequence,
            prompt,
            at(continuations, index),
            options,
          );
          const usage = { inputTokens: loaded + computed, reusedInputTokens: reused, outputTokens: 0 };
          return { done: true, value: { logLikelihoods, usage } };
        },
      });
      return { index, prompt, size: prompt.length + longest(index), isBrief: true, steps };
    });
    return this.#runAll(jobs, call);
  }

  #runAll<T extends Receipt>(jobs: (Job<T> & { index: number })[], call: CallOptions<T>): Promise<T[]> {
    // All ask for the same size, so that making room for one doesn't throw away the prefix of another.
    const size = Math.max(...jobs.map((job) => job.size));
    const results: Promise<T>[] = [];
    for (const { index, ...job } of jobs) {
      const result = this.#batcher.submit({ ...job, size, signal: call.signal });
      results[index] = result.then((value) => ({ ...value, servedBy: this.servedBy }));
    }
    return reportEach(results, call);
  }

  /** The prompts are sorted, so that neighbours share the longest prefixes. A prompt that doesn't fit is refused, never cut. */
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
