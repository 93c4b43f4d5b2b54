import { factsOf } from "../calls/model-facts.js";
import { callsFor, sendCharging, wrapModel } from "../calls/wrap-model.js";
import { chargeFor, type Meter, type Try } from "../core/meter.js";
import type { Billed, Model, Pricing } from "../core/model.js";
import { costOf } from "../core/price.js";
import { addUsage, noUsage, type Usage } from "../core/result.js";
import { at } from "../util/lists.js";
import { sendAsTries } from "./as-tries.js";
import { Purse } from "./purse.js";

export interface Spent extends Usage {
  /** Tries that got no reply. `cost` includes the most that they may have cost. */
  lostCalls: number;
}

/** What any number of models have spent, and the ceiling that they share. */
export class Account {
  /** Whether any of its models is known to cost money. */
  hasPrices = false;
  readonly #purse?: Purse;
  readonly #total: Spent = { ...noUsage(), lostCalls: 0 };
  readonly #inFlight = new Map<Try, Pricing | null>();

  constructor(maxCost = Infinity) {
    if (maxCost !== Infinity) this.#purse = new Purse(maxCost);
  }

  /** Tries that are still in flight count as lost. */
  spent(): Spent {
    const total = { ...this.#total, lostCalls: this.#total.lostCalls + this.#inFlight.size };
    for (const [attempt, pricing] of this.#inFlight) addUsage(total, chargeFor(attempt, "lost", pricing));
    return total;
  }

  /** The same model, with its calls paid from here. It belongs beneath a cache. */
  paying(model: Model, pricing: Pricing | null): Model {
    const meterOver = this.#meters(pricing);
    const isPriced = pricing !== null && costOf(undefined, pricing) !== 0;
    this.hasPrices ||= isPriced;
    const oneByOne = isPriced && this.#purse !== undefined;
    const paid = wrapModel(model, (batch) => {
      const { requests, options } = batch;
      const meter = meterOver(options.meter);
      const send: typeof batch.send = (_, inner) =>
        factsOf(model).reportsTries
          ? batch.send(requests, { ...inner, meter })
          : sendAsTries({ ...batch, options: inner }, model, meter, oneByOne);
      return sendCharging({ ...batch, send }, (index, result) => {
        this.#total.calls += callsFor(model, at(requests, index)) + (result?.wastedCalls ?? 0);
      });
    });
    return Object.assign(paid, { pricing: async () => pricing });
  }

  /** One model's meters. Each passes what it hears on to the question's own. */
  #meters(pricing: Pricing | null): (outer?: Meter) => Meter {
    // A request doesn't show an account's default tier, or a prompt that a gateway adds. The first bill does.
    const seen = { tier: undefined as Billed["tier"], excess: 0 };
    return (outer) => ({
      turn: outer?.turn,
      open: async ({ most, isSent }, signal) => {
        const attempt = { isSent, most: () => ({ tier: seen.tier, ...most() }) };
        const purse = this.#purse;
        const bound = purse ? (costOf(attempt.most(), pricing) ?? 0) : 0;
        const held = bound + seen.excess;
        if (isSent) purse?.hold(held);
        else if (purse) await purse.reserve(held, outer?.turn ?? 0, signal);
        const settleOuter = await outer?.open(attempt, signal);
        this.#inFlight.set(attempt, pricing);
        return (ending) => {
          this.#inFlight.delete(attempt);
          const charge = chargeFor(attempt, ending, pricing);
          addUsage(this.#total, charge);
          if (ending === "lost") this.#total.lostCalls++;
          if (typeof ending === "object" && ending.tier && ending.tier !== "flex") seen.tier = ending.tier;
          const cost = ending === "lost" ? held : (charge.cost ?? held);
          if (purse) seen.excess = Math.max(seen.excess, cost - bound);
          purse?.settle(held, cost);
          settleOuter?.(ending);
        };
      },
    });
  }
}
