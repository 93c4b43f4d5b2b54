import type { LlamaModel, Token } from "node-llama-cpp";
import type { ScoreRequest } from "../../core/model.js";
import { at, groupBy, sum } from "../../util/lists.js";
import { logprobsOf, withChances } from "./next-token.js";
import type { Sequence } from "./sequences.js";

/** Stands after a continuation's tokens for "the reply ends here". */
const END = -1 as Token;

interface Path {
  index: number;
  tokens: Token[];
}

export function tokenizeContinuations(model: LlamaModel, { continuations, end }: ScoreRequest): Token[][] {
  return continuations.map((text) => [...model.tokenize(text, false, "trimLeadingSpace"), ...(end ? [END] : [])]);
}

/**
 * The log-likelihood of each continuation. They are walked as a tree, likeliest branch first, so that shared tokens
 * are computed once and hopeless branches can be skipped. The sequence holds a start of the prompt.
 */
export async function scoreContinuations(
  sequence: Sequence,
  prompt: Token[],
  continuations: Token[][],
  { skipBelow = Infinity, signal }: { skipBelow?: number; signal?: AbortSignal },
): Promise<{ logLikelihoods: (number | null)[]; computed: number }> {
  const endings = endingTokens(sequence.model);
  const idsOf = (token: Token) => (token === END ? endings : [token]);
  const chanceOf = (token: Token, logprobs: Map<Token, number>) =>
    Math.log(sum(idsOf(token).map((id) => Math.exp(logprobs.get(id) ?? -Infinity))));
  const logLikelihoods: (number | null)[] = continuations.map(() => null);
  let best = -Infinity;
  let computed = 0;

  /** `paths` agree on their first `depth` tokens, whose log-likelihood is `soFar`. */
  async function walk(paths: Path[], depth: number, soFar: number): Promise<void> {
    for (const { index } of paths.filter(({ tokens }) => tokens.length === depth)) {
      logLikelihoods[index] = soFar;
      best = Math.max(best, soFar);
    }
    const open = paths.filter(({ tokens }) => tokens.length > depth);
    if (open.length === 0 || soFar < best - skipBelow) return;
    signal?.throwIfAborted();

    // One batch takes the whole stretch up to the next fork.
    const line = [...prompt, ...at(open, 0).tokens];
    const fork = forkAfter(open, depth);
    const branches = [...groupBy(open, ({ tokens }) => at(tokens, fork))];
    const stretch = line.slice(prompt.length + depth, prompt.length + fork);
    const watched = [...stretch.map(idsOf), branches.flatMap(([token]) => idsOf(token))];
    const start = prompt.length + depth - 1;
    await sequence.adaptStateToTokens(line.slice(0, start), false);
    const input = line.slice(sequence.nextTokenIndex, start);
    const measured = watched.map((ids, offset) => withChances(at(line, start + offset), ids));
    const outputs = await sequence.controlledEvaluate([...input, ...measured]);
    computed += input.length + measured.length;

    const chancesAt = (offset: number) => logprobsOf(outputs[input.length + offset]);
    const atFork = soFar + sum(stretch.map((token, offset) => chanceOf(token, chancesAt(offset))));
    const chances = chancesAt(stretch.length);
    const next = branches.map(([token, group]) => ({ group, total: atFork + chanceOf(token, chances) }));
    for (const { group, total } of next.sort((a, b) => b.total - a.total)) await walk(group, fork + 1, total);
  }

  await walk(
    continuations.map((tokens, index) => ({ index, tokens })),
    0,
    0,
  );
  return { logLikelihoods, computed };
}

/** The first position from `depth` on where the paths differ, or where one has its last token. */
function forkAfter(paths: Path[], depth: number): number {
  const first = at(paths, 0).tokens;
  let fork = depth;
  while (paths.every(({ tokens }) => tokens.length > fork + 1 && tokens[fork] === first[fork])) fork++;
  return fork;
}

/** A model ends an answer by ending its turn, its line or its sentence. */
function endingTokens(model: LlamaModel): Token[] {
  const marks = ["\n", "\n\n", ".", ".\n"].map((text) => model.tokenize(text, false, "trimLeadingSpace"));
  const single = marks.flatMap((tokens) => (tokens.length === 1 ? tokens : []));
  return [...new Set([model.tokens.eos, model.tokens.eot, ...single])].filter((token) => token !== null);
}
