import { once } from "node:events";
import { inputError, messageOf, option } from "../core/errors.js";
import { Inbox } from "../inbox/inbox.js";
import { startAt } from "../inbox/queue.js";
import type { Selection } from "../records/selection.js";
import { takeLock } from "../review/store/lock.js";
import { DRAWN_SHARE, factOf, setFact } from "../traffic/inbox-queue.js";
import { openForLabels } from "../traffic/label-store.js";
import type { ProfileAudit } from "../traffic/served-profiles.js";
import { isStoreFile } from "../traffic/store-file.js";
import { percent } from "../util/format.js";
import { openPage, type PageFlags } from "./review-page.js";
import { say, sayWarning, stopSignal } from "./terminal.js";

export interface LiveFlags extends PageFlags, Selection {
  auditShare?: number;
}

const NOT_LIVE = "output maxError minRecall margin model learnFrom labels until kind seed".split(" ");

/** Serves the inbox of a store until it is stopped. */
export async function reviewLive(path: string, flags: LiveFlags): Promise<void> {
  const other = NOT_LIVE.find((name) => Object(flags)[name] !== undefined);
  if (other)
    throw inputError(
      `${option("live")} labels every kind of exchange in the store itself, so it takes no ${option(other)}.`,
    );
  if (!isStoreFile(path))
    throw inputError(`${path} is no store of traffic. Start the service with ${option("record")} first.`);
  const unlock = takeLock(`${path}.inbox`);
  const database = await openForLabels(path);
  const share = flags.auditShare ?? factOf(database, "share") ?? DRAWN_SHARE;
  setFact(database, "share", share);
  if (flags.since) startAt(database, flags.since.time);
  const inbox = new Inbox(path, database, flags.reviewers);
  try {
    inbox.on("verdict", ({ profile, text }: ProfileAudit) => say(`${profile}: ${text}`));
    inbox.once("trouble", (error) => sayWarning(`Can't follow ${path}: ${messageOf(error)}.`));
    say(`The inbox shows the exchanges that are sent to review, and a random ${percent(share, 3)} of all.`);
    const stopped = once(inbox, "stop");
    stopSignal().addEventListener("abort", () => inbox.stop());
    const before = JSON.parse(factOf(database, "addresses") ?? "null") ?? undefined;
    const page = await openPage(inbox, flags, {
      before,
      keep: (kept) => setFact(database, "addresses", JSON.stringify(kept)),
    });
    await stopped;
    await page.close();
  } finally {
    inbox.stop();
    database.close();
    unlock();
  }
}
