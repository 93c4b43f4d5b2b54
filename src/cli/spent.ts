import type { Account, Spent } from "../models/account.js";
import { counted } from "../util/format.js";
import { usageText } from "./show-result.js";
import { say } from "./terminal.js";

/** A process runs one command, and so has one account. */
let account: Account | undefined;
let isTold = false;

/** From now on, a command that fails says what it has spent, unless it has said so already. */
export function trackSpending(opened: Account): void {
  account = opened;
  process.once("exit", (status) => status !== 0 && tell());
}

/** The same at Ctrl-C, for a command that it ends at once. Where no money is at stake, the signals are left alone. */
export function tellWhenInterrupted(): void {
  if (!account?.hasPrices) return;
  for (const signal of ["SIGINT", "SIGTERM"] as const)
    process.once(signal, () => {
      tell();
      process.kill(process.pid, signal);
    });
}

/** Undefined where this process makes no calls. */
export function spentSoFar(): Spent | undefined {
  return account?.spent();
}

export function spentText(spent: Spent): string {
  isTold = true;
  const lost = `, which includes the most that ${counted(spent.lostCalls, "call")} without a reply may have cost`;
  return usageText(spent) + (spent.cost && spent.lostCalls > 0 ? lost : "");
}

function tell(): void {
  const spent = spentSoFar();
  if (spent?.cost && !isTold) say(`Stopped after ${spentText(spent)}.`);
}
