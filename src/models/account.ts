import { factsOf } from "../calls/model-facts.js";
import { callsFor, sendCharging, wrapModel } from "../calls/wrap-model.js";
import { option } from "../core/errors.js";
import { chargeFor, type Meter, type Try } from "../core/meter.js";
import type { Model, Pricing } from "../core/model.js";
import { costOf } from "../core/price.js";
import { addUsage, noUsage, type Usage } from "../core/result.js";
import { keepingLast } from "../util/last-result.js";
import { at } from "../util/lists.js";
import { sendAsTries } from "./as-tries.js";
import { afterBill, type Bills, beforeAnyBill, boundsOf } from "./bills.js";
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
    const isPriced = pricing !== null && costOf(undefined, pricing) !== 0;
    this.hasPrices ||= isPriced;
    const oneByOne = isPriced && this.#purse !== undefined;
    const meterOver = this.#meters(model.id, pricing, isPriced ? this.#purse : undefined);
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
  #meters(modelId: string, pricing: Pricing | null, purse?: Purse): (outer?: Meter) => Meter {
    let bills = beforeAnyBill(modelId);
    return (outer) => ({
      ...outer,
      open: async (given, signal) => {
        const most = keepingLast(given.most);
        const attempt = { ...given, most: () => boundsOf(bills, most(), given).likely };
        const needs = keepingLast((known: Bills) => {
          const { likely, worst } = boundsOf(known, most(), given);
          return { likely: costOf(likely, pricing) ?? 0, worst: worst ? (costOf(worst, pricing) ?? 0) : Infinity };
        });
        const held = await purse?.reserve(() => needs(bills), outer?.turn ?? 0, signal, given.isSent);
        const settleOuter = await outer?.open(attempt, signal);
        this.#inFlight.set(attempt, pricing);
        return (ending) => {
          this.#inFlight.delete(attempt);
          const charge = chargeFor(attempt, ending, pricing);
          addUsage(this.#total, charge);
          if (ending === "lost") this.#total.lostCalls++;
          purse?.settle(held ?? 0, charge.cost ?? needs(bills).likely);
          settleOuter?.(ending);
          if (!pricing || ending === "lost" || ending === "free") return;
          bills = afterBill(bills, most(), ending === "uncounted" ? {} : ending, given.copies);
          if (purse && bills.reasoning) outer?.warn?.("unlimited-reasoning", unlimitedText(modelId));
        };
      },
    });
  }
}

function unlimitedText(modelId: string): string {
  return `The token limit of ${modelId} doesn't cover its reasoning, so the most that a call can cost is unknown. Calls go one at a time unless ${option("maxCost")} covers a whole context of reasoning for each, and the last may pass it if it reasons for over twice as long as any before.`;
}
