import type { LlamaContext, LlamaContextSequence, LlamaModel, Token } from "node-llama-cpp";
import { commonPrefixLength, maxBy, range } from "../../core/lists.js";

export type Sequence = LlamaContextSequence;

/** Five sampled replies decode as one batch, and five prompt prefixes stay computed between questions. */
const MAX_SEQUENCES = 5;
/** The default model's cache takes 0.2 MB a token, so longer prompts get fewer sequences. */
const TOKEN_BUDGET = 8192;
const SMALLEST_CONTEXT = 1024;
/** Below this many tokens, computing them again is as quick as copying a sequence. */
const WORTH_COPYING = 8;

/** The computed prompts that a model keeps, so that a prefix is computed once however many prompts share it. */
export class Sequences {
  #context?: LlamaContext;
  /** The one used longest ago comes first. */
  #all: Sequence[] = [];

  constructor(
    private readonly model: LlamaModel,
    private readonly sharing: boolean,
  ) {}

  /** Makes room for prompts and replies of this many tokens, and says how many can run at once. */
  async reserve(tokens: number): Promise<number> {
    if (!this.#context || this.#context.contextSize <= tokens) {
      await this.#context?.dispose();
      this.#context = undefined;
      const contextSize = Math.max(SMALLEST_CONTEXT, 2 ** Math.ceil(Math.log2(tokens + 1)));
      const sequences = Math.max(1, Math.min(MAX_SEQUENCES, Math.floor(TOKEN_BUDGET / contextSize)));
      const context = await this.model.createContext({ contextSize, sequences, swaFullCache: true });
      this.#context = context;
      this.#all = range(sequences).map(() => context.getSequence());
    }
    return this.sharing ? this.#all.length : 1;
  }

  /**
   * A sequence that holds exactly `tokens`, and how many of them it didn't have to compute.
   * `busy` sequences can be copied from, but are left as they are.
   */
  async load(tokens: Token[], busy: Sequence[], signal?: AbortSignal): Promise<{ sequence: Sequence; reused: number }> {
    const sequence = await this.#claim(tokens, busy);
    this.#all = [...this.#all.filter((other) => other !== sequence), sequence];
    await sequence.adaptStateToTokens(this.sharing ? tokens : [], false);
    const reused = sequence.nextTokenIndex;
    // In steps of about a second, since a step can't be interrupted.
    const step = this.model.llama.gpu ? 512 : 48;
    for (let start = reused; start < tokens.length; start += step) {
      signal?.throwIfAborted();
      await sequence.evaluateWithoutGeneratingNewTokens(tokens.slice(start, start + step));
    }
    return { sequence, reused };
  }

  async #claim(tokens: Token[], busy: Sequence[]): Promise<Sequence> {
    const shared = (sequence: Sequence) => commonPrefixLength(sequence.contextTokens, tokens);
    const free = this.#all.filter((sequence) => !busy.includes(sequence));
    const closest = maxBy(this.#all, shared) as Sequence;
    // Rewinding a sequence by more than half would throw away a prefix that another kind of prompt wants next.
    if (free.includes(closest) && shared(closest) * 2 >= closest.nextTokenIndex) return closest;
    const oldest = free[0] as Sequence;
    if (this.sharing && shared(closest) - shared(oldest) >= WORTH_COPYING) await copy(closest, oldest, shared(closest));
    return oldest;
  }
}

/** The runtime has no public call for this, which is why its version is pinned. */
async function copy(from: Sequence, to: Sequence, length: number): Promise<void> {
  const internal = to as unknown as { _copyStateFromOtherSequence(from: Sequence, length: number): Promise<boolean> };
  if (!(await internal._copyStateFromOtherSequence(from, length))) await to.clearHistory();
}
