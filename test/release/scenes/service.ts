// A service whose traffic is recorded.
import { join } from "node:path";
import { scratch } from "../../support/files.js";
import { start, until } from "../../support/programs.js";
import { REQUESTS } from "./app-requests.js";
import { lots } from "./questions.js";

const CHAT = "/v1/chat/completions";

/** A request of `app-requests.ts`, about this lot, under a system prompt that makes it a kind of its own. */
function about(lot, name, system) {
  const body = JSON.parse(JSON.stringify(REQUESTS[CHAT][name]).replaceAll("1005", lot));
  return [CHAT, { ...body, messages: [{ role: "system", content: system }, ...body.messages] }];
}

export const sorting = (lot) => about(lot, "choice", "You sort fruit.");
export const shipping = (lot) => about(lot, "tool call", "You send fruit.");
export const shipped = (lot) => about(lot, "after a tool call", "You send fruit.");
export const EVERY_REQUEST = Object.entries(REQUESTS).flatMap(([route, bodies]) =>
  Object.values(bodies).map((body) => [route, body]),
);

/** What a service is asked once it has its profiles. */
export const LATER_REQUESTS = [sorting, shipping, shipped].flatMap((kind) => lots(10, 1101).map(kind));

/** Sends each `[route, body]` through `serve` of this built clone, which then ends in good order. Returns the results. */
export async function served(clone, flags, requests) {
  const env = { HOWSURE_CACHE_DIR: scratch(), HOWSURE_SERVER_KEY: undefined, HOWSURE_API_KEY: undefined };
  const args = [join(clone, "dist/cli/main.js"), "serve", "--port", "0", ...flags];
  const { child, output, done } = start(process.execPath, args, { env });
  try {
    const listening = () => /(?<=Listening on )http:\S+/.exec(output.stderr)?.[0];
    await until(() => listening() || child.exitCode !== null, "the proxy");
    if (!listening()) throw new Error((await done).stderr);
    const results = [];
    for (const [route, body] of requests) {
      const post = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
      const reply = await (await fetch(new URL(route, listening()), post)).json();
      results.push(reply.howsure ?? reply);
    }
    return results;
  } finally {
    child.kill();
    await done;
  }
}
