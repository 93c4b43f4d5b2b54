import { spawn } from "node:child_process";
import { once } from "node:events";
import { type Desk, type PageOptions, servePage } from "../page/server.js";
import { Session } from "../page/session.js";
import { gistOf } from "../page/wording.js";
import type { OpenReview } from "../review/open.js";
import type { Addresses } from "../review/store/format.js";
import { isLoopback } from "../serve/guards.js";
import { counted } from "../util/format.js";
import { forecaster } from "./show-outcome.js";
import { say, sayWarning, stopSignal } from "./terminal.js";

export interface PageFlags extends Pick<PageOptions, "reviewers" | "host" | "port"> {
  output: string;
  open: boolean;
}

/** With no terminal, nobody may be there to end a finished review, so it ends once its page has been closed this long. */
const LINGER_MS = 4000;

/** Has people review on the page. It gives whether the review is finished. */
export async function reviewOnPage(opened: OpenReview, flags: PageFlags): Promise<boolean> {
  const session = new Session(opened, flags.reviewers);
  await showPage(session, flags);
  const { problem, outcome: written, isStale } = session.view();
  if (problem) throw new Error(`${problem} Your labels are safe in ${opened.store.path}.`);
  if (!session.isFinished)
    say(`Your labels are in ${opened.store.path}${written ? ` and ${flags.output}` : ""}. The same command goes on.`);
  if (isStale) sayWarning(`${flags.output} is out of date, and is written again when the review is finished.`);
  return session.isFinished;
}

/** Serves the page until the person stops. */
async function showPage(session: Session, flags: PageFlags): Promise<void> {
  const { output } = flags;
  const { store, review } = session.opened;
  const stop = () => void session.stop();
  const atTerminal = Boolean(process.stderr.isTTY);
  const quiet = setTimeout(() => !atTerminal && session.isFinished && stop(), LINGER_MS);
  const before = store.entries.findLast((entry) => entry.type === "addresses");
  const said = new Set<string>();
  const sayExpected = forecaster(review);
  function onRequest(): void {
    quiet.refresh();
    sayExpected();
    for (const warning of session.warnings) if (said.size < said.add(gistOf(warning)).size) sayWarning(warning);
  }
  const { size } = review.state.labels;
  if (size > 0) say(`Going on after ${counted(size, "row")}.`);
  const stopped = once(session, "stop");
  stopSignal().addEventListener("abort", stop);
  session.on("written", () => {
    quiet.refresh();
    say(`Wrote ${output}.${atTerminal ? " Close the review on its page, or press Ctrl-C." : ""}`);
  });
  const keep = (kept: Addresses) => store.add({ type: "addresses", ...kept });
  const page = await openPage(session, flags, { before, keep, onRequest });
  void session.ready();
  await stopped;
  clearTimeout(quiet);
  await page.close();
}

/** Serves a desk's page, and says where. Its addresses are kept before anyone is told of them. */
export async function openPage(
  desk: Desk,
  { reviewers, host, port, open }: PageFlags,
  { keep, before, onRequest }: Pick<PageOptions, "before" | "onRequest"> & { keep(addresses: Addresses): void },
) {
  const page = await servePage(desk, { reviewers, host, port, before, onRequest });
  keep(page.kept);
  if (before && !port && before.port !== page.kept.port)
    sayWarning(`Port ${before.port} is taken, so the address is new.`);
  if (host && !isLoopback(host))
    sayWarning("The page is plain HTTP. Beyond a network that you trust, put it behind a proxy that adds TLS.");
  const whose = (place: number) => (reviewers ? `${reviewers[place]}: ` : "");
  say(page.addresses.map((address, place) => `${whose(place)}Review the rows at ${address}`).join("\n"));
  if (process.stderr.isTTY && open && !reviewers) openBrowser(page.address);
  return page;
}

const OPENERS: Partial<Record<NodeJS.Platform, string>> = { darwin: "open", win32: "explorer" };

/** Tries to open an address in the user's browser. It has been printed too, so a failure needs no message. */
function openBrowser(address: string): void {
  spawn(OPENERS[process.platform] ?? "xdg-open", [address], { stdio: "ignore", detached: true })
    .on("error", () => undefined)
    .unref();
}
