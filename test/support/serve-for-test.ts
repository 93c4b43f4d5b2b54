import { onTestFinished } from "vitest";
import { startServer } from "./server.js";

/** A scripted server that stops with the test. */
export async function serve(script) {
  const server = await startServer(script);
  onTestFinished(server.close);
  return server;
}
