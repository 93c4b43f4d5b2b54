import type { Try } from "../core/meter.js";
import type { Billed } from "../core/model.js";
import { LARGEST_CONTEXT } from "./most-usage.js";

/** What a model's bills have shown that no request does, such as an account's tier, or a prompt that a gateway adds. */
export interface Bills {
  tier?: Billed["tier"];
  /** At least the tokens that are added to each prompt. Absent before the first reply. */
  addedInput?: number;
  /** Whether a bill has proved that some are. */
  addsInput?: boolean;
  /** What to allow for reasoning, where the token limit doesn't cover that. */
  reasoning?: number;
}

/** The references of xAI and of Alibaba's Model Studio say that their limit is on the visible reply alone. */
const UNLIMITED = /\bgrok-(?!.*non-reasoning)|@https:\/\/(?:dashscope[\w-]*|[\w.-]+\.maas)\.aliyuncs\.com/;
const USUAL_REASONING = 8192;

export function beforeAnyBill(modelId: string): Bills {
  return UNLIMITED.test(modelId) ? { reasoning: USUAL_REASONING } : {};
}

/** `most` is what the request itself allowed. */
export function afterBill(known: Bills, most: Billed, bill: Billed, copies = 1): Bills {
  const { inputTokens = 0, outputTokens = 0, tier } = bill;
  // No prompt is shorter than what is added to it, so the shortest bounds that, until a bill shows that it is more.
  const isLonger = inputTokens > (most.inputTokens ?? 0) + (known.addedInput ?? 0) * copies;
  const addsInput = known.addsInput || isLonger;
  const before = known.addedInput ?? inputTokens;
  const addedInput = isLonger ? inputTokens : addsInput ? before : Math.min(before, inputTokens);
  const isUnlimited = known.reasoning !== undefined || outputTokens > (most.outputTokens ?? 0);
  const reasoning = isUnlimited ? Math.max(known.reasoning ?? 0, (2 * outputTokens) / copies) : undefined;
  const next = { tier: tier && tier !== "flex" ? tier : known.tier, addedInput, addsInput, reasoning };
  return JSON.stringify(next) === JSON.stringify(known) ? known : next;
}

/** What a try is expected to stay within. `worst` is what it can't pass, or undefined while nothing shows that. */
export function boundsOf({ tier, addedInput, reasoning }: Bills, most: Billed, { copies = 1 }: Try) {
  const input = (most.inputTokens ?? 0) + (addedInput ?? 0) * copies;
  const thinking = (tokens = 0): Billed => ({
    tier,
    ...most,
    inputTokens: input,
    cacheWriteTokens: input,
    outputTokens: (most.outputTokens ?? 0) + tokens * copies,
  });
  // A batch goes to the provider itself, and would wait for hours alone.
  const isKnown = addedInput !== undefined || most.batched;
  return { likely: thinking(reasoning), worst: isKnown ? thinking(reasoning && LARGEST_CONTEXT) : undefined };
}
