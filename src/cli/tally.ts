import { addUsage, noUsage } from "../core/result.js";
import type { RowEvent } from "../jobs/run-labelled.js";
import type { Spent } from "../models/account.js";
import { counted, dollars } from "../util/format.js";
import { duration, startProgress } from "./progress.js";
import { spentSoFar, spentText, tellWhenInterrupted } from "./spent.js";
import { print, printJson, say } from "./terminal.js";

const FAILURES_SHOWN = 5;

/** Counts a run's rows, calls and troubles, and shows its progress. */
export class Tally {
  readonly usage = noUsage();
  done = 0;
  failed = 0;
  #free = 0;
  readonly #warned = new Map<string, number>();
  readonly #start = Date.now();
  readonly #show: ReturnType<typeof startProgress>;

  /** `total` counts rows, or calls where the number of rows isn't known ahead. */
  constructor(
    label: string,
    public total: number,
    private readonly unit: "row" | "call" = "row",
  ) {
    this.#show = startProgress(label, (done, all) => `${done} of ${counted(all, unit)}`);
    tellWhenInterrupted();
  }

  add({ usage, error, warnings = [], place }: RowEvent): void {
    this.done++;
    addUsage(this.usage, usage ?? Object(error).usage ?? { cost: 0 });
    if (usage?.calls === 0) this.#free++;
    if (error && ++this.failed <= FAILURES_SHOWN) say(`${place ?? "A row"} failed: ${error.message}`);
    for (const { code, message } of warnings) {
      if (!this.#warned.has(code)) say(`warning${place ? ` (first at ${place})` : ""}: ${message}`);
      this.#warned.set(code, (this.#warned.get(code) ?? 0) + 1);
    }
    const { calls, cachedCalls } = this.usage;
    if (this.unit === "row") this.#show(this.done, this.total, this.#free);
    else this.#show(calls + cachedCalls, this.total, cachedCalls);
  }

  /** The account has every call that this process made, also for rows that failed or never finished, and for grading. */
  #total(): Spent {
    const spent = spentSoFar();
    if (!spent) return { ...this.usage, lostCalls: 0 };
    return { ...spent, cachedCalls: this.usage.cachedCalls, cost: this.usage.cost === null ? null : spent.cost };
  }

  figures() {
    const { lostCalls: _, ...total } = this.#total();
    return { rows: this.done, failedRows: this.failed, ...total, warnings: Object.fromEntries(this.#warned) };
  }

  summary(): string {
    const warned = [...this.#warned].map(([code, rows]) => `${code} on ${counted(rows, "row")}`).join(", ");
    const rows = `${counted(this.done, this.unit === "row" ? "row" : "question")} in ${duration(Date.now() - this.#start)}, ${this.failed} failed`;
    return `${rows}: ${spentText(this.#total())}.${warned && ` Warnings: ${warned}.`}`;
  }

  printEstimate(asJson?: boolean): void {
    if (asJson) printJson(this.figures());
    else print(this.#estimate());
  }

  #estimate(): string {
    const { calls, cachedCalls, inputTokens, outputTokens, cost } = this.usage;
    const bad = this.failed > 0 ? ` ${counted(this.failed, "row")} can't be asked.` : "";
    return [
      `${counted(this.done, "row")} would take about ${counted(calls, "call")}, with ${counted(inputTokens, "token")} in and ${counted(outputTokens, "out", "out")};`,
      `${counted(cachedCalls, "call is", "calls are")} cached already.${bad} ${costText(cost)}`,
      "Further calls where stated answers disagree, a judge's calls and a model's hidden reasoning come on top.",
    ].join(" ");
  }
}

export function costText(cost: number | null): string {
  return cost === null ? "The price is unknown: give it with --price." : `That costs about ${dollars(cost)}.`;
}
