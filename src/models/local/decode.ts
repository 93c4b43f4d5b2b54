import type { GbnfJsonObjectSchema, LlamaModel, Token } from "node-llama-cpp";
import type { GenerateRequest, Reply, ReplyToken } from "../../core/model.js";
import { at } from "../../util/lists.js";
import { randomInt, seededRandom } from "../../util/random.js";
import { grammarSchema } from "./grammar-schema.js";
import { logprobsOf, UNTRIMMED, withChances } from "./next-token.js";
import type { Sequence } from "./sequences.js";

interface Step {
  token: Token;
  chances?: ReplyToken;
}

interface Decoding {
  request: GenerateRequest;
  prompt: Token[];
  /** It holds a start of the prompt, and `reused` of those tokens were computed for another. */
  sequence: Sequence;
  reused: number;
  /** The request's limit, or less where the context ends first. */
  maxTokens: number;
  signal?: AbortSignal;
  onText?: (text: string) => void;
}

/** Writes one reply, and yields between its tokens. */
export async function* decode(decoding: Decoding): AsyncGenerator<void, Reply> {
  const { request, prompt, sequence, reused, maxTokens, signal, onText } = decoding;
  const { model } = sequence;
  const complete = request.completeWhen ? new RegExp(request.completeWhen, "i") : undefined;
  const written: Token[] = [];
  const tokens: ReplyToken[] = [];
  let text = "";
  let sent = 0;
  let finish: Reply["finish"] = "stop";
  for await (const { token, chances } of request.logprobs === undefined ? steps(decoding) : measuredSteps(decoding)) {
    signal?.throwIfAborted();
    if (chances) tokens.push(chances);
    if (model.isEogToken(token)) break;
    written.push(token);
    text = model.detokenize(written, false, prompt);
    // A character can span tokens, and shows as U+FFFD until it is whole.
    if (!text.endsWith("\uFFFD")) {
      onText?.(text.slice(sent));
      sent = text.length;
    }
    if (complete?.test((request.replyStart ?? "") + text)) break;
    if (written.length >= maxTokens) {
      finish = "length";
      break;
    }
    yield;
  }
  if (sent < text.length) onText?.(text.slice(sent));
  const usage = { inputTokens: prompt.length, reusedInputTokens: reused, outputTokens: written.length };
  return { text, finish, ...(tokens.length > 0 && { tokens }), usage };
}

function seedsFor({ seed, sample }: GenerateRequest): () => number {
  const random = seed === undefined ? Math.random : seededRandom(seed, sample);
  return () => randomInt(random, 2 ** 31);
}

async function* steps({ request, prompt, sequence }: Decoding): AsyncGenerator<Step> {
  const options = { ...UNTRIMMED, temperature: request.temperature, seed: seedsFor(request)(), yieldEogToken: true };
  const grammarEvaluationState = await grammarFor(sequence.model, request);
  for await (const token of sequence.evaluate(prompt.slice(sequence.nextTokenIndex), {
    ...options,
    grammarEvaluationState,
  }))
    yield { token };
}

async function grammarFor(model: LlamaModel, { schema }: GenerateRequest) {
  if (!schema) return undefined;
  const { LlamaGrammarEvaluationState } = await import("node-llama-cpp");
  const grammar = await model.llama.createGrammarForJsonSchema(grammarSchema(schema) as GbnfJsonObjectSchema);
  return new LlamaGrammarEvaluationState({ model, grammar });
}

async function* measuredSteps({ request, prompt, sequence }: Decoding): AsyncGenerator<Step> {
  const { model } = sequence;
  const watched = (request.watchTokens ?? [])
    .map((text) => model.tokenize(text, false, "trimLeadingSpace"))
    .flatMap((tokens) => (tokens.length === 1 ? tokens : []));
  const nextSeed = seedsFor(request);
  for (let last = at(prompt, prompt.length - 1); ; ) {
    const sampling = { temperature: request.temperature, seed: nextSeed() };
    const lead = prompt.slice(sequence.nextTokenIndex, -1);
    const outputs = await sequence.controlledEvaluate([
      ...lead,
      withChances(last, watched, request.logprobs, sampling),
    ]);
    const output = outputs[lead.length];
    const logprobs = logprobsOf(output);
    const token = output?.next.token as Token;
    const chanceOf = (id: Token) => ({ text: model.detokenize([id], false, [last]), logprob: logprobs.get(id) ?? NaN });
    const alternatives = request.logprobs ? [...logprobs.keys()].map(chanceOf) : [];
    yield { token, chances: { ...chanceOf(token), alternatives } };
    last = token;
  }
}
