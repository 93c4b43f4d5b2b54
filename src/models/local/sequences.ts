import type { LlamaContext, LlamaContextSequence, LlamaModel, Token } from "node-llama-cpp";
import { commonPrefixLength, maxBy, range } from "../../util/lists.js";

export type Sequence = LlamaContextSequence;

/** Eight replies decode as one batch, and CAPE's eight templates each keep their prefix between questions. */
const MAX_SEQUENCES = 8;
/** The default model's cache takes 0.2 MB a token, so longer prompts get fewer sequences. */
const TOKEN_BUDGET = 12_288;
const CONTEXT_STEP = 512;
/** A long prompt costs the others their places in the batch, but only until this many shorter ones have followed it. */
const SIZES_REMEMBERED = 64;
/** Below this many tokens, computing them again is as quick as copying a sequence. */
const WORTH_COPYING = 8;

/** The computed prompts that a model keeps, so that a prefix is computed once however many prompts share it. */
export class Sequences {
  #context?: LlamaContext;
  /** They are kept in the runtime's own order, because it computes only neighbouring sequences in one pass. */
  all: Sequence[] = [];
  #oldestFirst: Sequence[] = [];
  #recentSizes: number[] = [];

  constructor(
    private readonly model: LlamaModel,
    private readonly sharing: boolean,
  ) {}

  holds(tokens: number): boolean {
    return tokens < (this.#context?.contextSize ?? 0);
  }

  /** Makes room for a prompt and its reply. That may replace every sequence, if they are `allFree`. */
  async makeRoom(tokens: number, allFree: boolean): Promise<void> {
    this.#recentSizes = [...this.#recentSizes.slice(1 - SIZES_REMEMBERED), tokens];
    const contextSize = Math.ceil((Math.max(...this.#recentSizes) + 1) / CONTEXT_STEP) * CONTEXT_STEP;
    const affordable = Math.max(1, Math.min(MAX_SEQUENCES, Math.floor(TOKEN_BUDGET / contextSize)));
    const sequences = this.sharing ? affordable : 1;
    if (!allFree || (this.holds(tokens) && sequences <= this.all.length)) return;
    const old = this.#context;
    this.#context = undefined;
    await old?.dispose();
    const context = await this.model.createContext({ contextSize, sequences, swaFullCache: true });
    this.#context = context;
    this.all = range(sequences).map(() => context.getSequence());
    this.#oldestFirst = this.all;
  }

  /** The free sequence that loses least by taking this prompt. */
  choose(tokens: Token[], free: Sequence[]): Sequence {
    const closest = this.#closest(tokens);
    // Rewinding a sequence by more than half would throw away a prefix that another kind of prompt wants next.
    if (free.includes(closest) && sharedLength(closest, tokens) * 2 >= closest.nextTokenIndex) return closest;
    return this.#oldestFirst.find((sequence) => free.includes(sequence)) as Sequence;
  }

  /** Leaves the sequence with the longest start of `tokens` that any sequence has computed. */
  async reuse(sequence: Sequence, tokens: Token[]): Promise<void> {
    this.#oldestFirst = [...this.#oldestFirst.filter((other) => other !== sequence), sequence];
    const closest = this.#closest(tokens);
    const length = sharedLength(closest, tokens);
    if (length - sharedLength(sequence, tokens) >= WORTH_COPYING) await copy(closest, sequence, length);
    await sequence.adaptStateToTokens(this.sharing ? tokens : [], false);
  }

  #closest(tokens: Token[]): Sequence {
    return maxBy(this.#oldestFirst, (sequence) => sharedLength(sequence, tokens)) as Sequence;
  }
}

function sharedLength(sequence: Sequence, tokens: Token[]): number {
  return commonPrefixLength(sequence.contextTokens, tokens);
}

/** The runtime has no public call for this, which is why its version is pinned. */
async function copy(from: Sequence, to: Sequence, length: number): Promise<void> {
  const internal = to as unknown as { _copyStateFromOtherSequence(from: Sequence, length: number): Promise<boolean> };
  if (!(await internal._copyStateFromOtherSequence(from, length))) await to.clearHistory();
}
