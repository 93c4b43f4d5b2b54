import OpenAI from "openai";
import { onTestFinished } from "vitest";
import { startCli, until } from "./programs.js";

/** The command `serve`, which stops with the test. */
export async function proxy(flags, env = {}) {
  const running = startCli(["serve", "--port", "0", ...flags], { env });
  onTestFinished(() => running.child.kill("SIGKILL"));
  const baseURL = await until(() => /http:\S+/.exec(running.output.stderr)?.[0], "the proxy");
  const post = (path, body, headers = {}, signal = undefined) =>
    fetch(baseURL + path, {
      method: "POST",
      headers: { "content-type": "application/json", ...headers },
      body: typeof body === "string" ? body : JSON.stringify(body),
      signal,
    });
  return {
    ...running,
    baseURL,
    post,
    get: (path) => fetch(new URL(path, baseURL)),
    client: new OpenAI({ baseURL, apiKey: "client-key", maxRetries: 0 }),
  };
}
