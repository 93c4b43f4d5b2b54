import { say } from "./terminal.js";

/** Fires on the first SIGTERM or Ctrl-C, so that work in hand can finish. A second one ends the process. */
export function stopSignal(): AbortSignal {
  const controller = new AbortController();
  const stop = () => {
    process.off("SIGTERM", stop).off("SIGINT", stop);
    say("Stopping once the work in hand is done.");
    controller.abort();
  };
  process.on("SIGTERM", stop).on("SIGINT", stop);
  return controller.signal;
}
