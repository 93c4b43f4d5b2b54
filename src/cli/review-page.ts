import { once } from "node:events";
import { servePage } from "../page/server.js";
import { Session } from "../page/session.js";
import type { OpenReview } from "../review/open.js";
import { counted } from "../util/format.js";
import { openBrowser } from "./open-browser.js";
import { stopSignal } from "./stop-signal.js";
import { say } from "./terminal.js";

export interface PageFlags {
  output: string;
  port?: number;
  open: boolean;
}

/** With no terminal, nobody may be there to end a finished review, so it ends once its page has been quiet this long. */
const LINGER_MS = 4000;

/** Has people review on the page. It gives whether the review is finished. */
export async function reviewOnPage(opened: OpenReview, flags: PageFlags): Promise<boolean> {
  const session = new Session(opened);
  await showPage(session, flags);
  const { problem, outcome: written } = session.view();
  if (problem) throw new Error(`${problem} Your labels are safe in ${opened.store.path}.`);
  if (!session.isFinished)
    say(`Your labels are in ${opened.store.path}${written ? ` and ${flags.output}` : ""}. The same command goes on.`);
  return session.isFinished;
}

/** Serves the page until the person stops. */
async function showPage(session: Session, { port, open, output }: PageFlags): Promise<void> {
  const stop = () => void session.act({ type: "stop" });
  const atTerminal = Boolean(process.stderr.isTTY);
  const quiet = setTimeout(() => !atTerminal && session.isFinished && stop(), LINGER_MS);
  const page = await servePage(session, { port, onRequest: () => void quiet.refresh() });
  const stopped = once(session, "stop");
  stopSignal().addEventListener("abort", stop);
  session.on("written", () => {
    quiet.refresh();
    say(`Wrote ${output}.${atTerminal ? " Close the review on its page, or press Ctrl-C." : ""}`);
  });
  const { labelled } = session.view();
  say(`${labelled > 0 ? `Going on after ${counted(labelled, "row")}` : "Review the rows"} at ${page.address}`);
  if (atTerminal && open) openBrowser(page.address);
  void session.ready();
  await stopped;
  clearTimeout(quiet);
  await page.close();
}
