import { costOf } from "./price.js";
import type { Billed, Pricing, Usage } from "./usage.js";

/**
 * How a try ended: with the tokens that the server counted, with a reply that it did not count, with no reply to a
 * request that it may have worked on, or with a refusal that costs nothing.
 */
export type Ending = Billed | "uncounted" | "lost" | "free";

export type Settle = (ending: Ending) => void;

/** One request to a server, which may have to be paid for. */
export interface Try {
  /** The most that it can use. Most tries never need this worked out. */
  most(): Billed;
  /** How many replies it asks for. A gateway may make a call for each. */
  copies?: number;
  /** An earlier run sent it, so it can't be held back. */
  isSent?: boolean;
}

/** Hears of every try before it is sent, and when it ends. */
export interface Meter {
  /** The question's place in line. Where money is short, questions that have begun are finished first. */
  turn?: number;
  warn?(code: string, message: string): void;
  /** It waits, or rejects, if there is no money for the try. */
  open(attempt: Try, signal?: AbortSignal): Settle | Promise<Settle>;
}

/** What a try adds to a total. A lost one adds the most that it may have cost, and no tokens. */
export function chargeFor(attempt: Try, ending: Ending, pricing: Pricing | null | undefined): Partial<Usage> {
  if (ending === "free") return { cost: 0 };
  if (ending === "lost") return { cost: costOf(attempt.most(), pricing) };
  return ending === "uncounted" ? { cost: costOf(undefined, pricing) } : { ...ending, cost: costOf(ending, pricing) };
}
