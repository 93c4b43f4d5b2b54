import { join } from "node:path";
import { scratch } from "../../support/files.js";
import { start, until } from "../../support/programs.js";
import { startServer } from "../../support/server.js";
import { METHOD_NAMES } from "../scenarios.js";
import { REQUESTS } from "./app-requests.js";
import { providerReply } from "./models.js";
import { digestsOf, outcomeOf } from "./outcome.js";
import { QUESTIONS } from "./questions.js";

const SETUPS = {
  proxy: [],
  "proxy, panel": ["--panel", "second"],
  "proxy, cascade": ["--escalate", "dear"],
};

/** Runs `use` on the command `serve` of this built clone, in front of a scripted provider. */
async function withProxy(clone, flags, use) {
  const provider = await startServer((body, { request }) => ({ json: providerReply(request.url, body) }));
  const args = ["serve", "--port", "0", "--model", "plain", "--base-url", provider.url, "--threshold", "0.8", ...flags];
  const env = { HOWSURE_CACHE_DIR: scratch(), HOWSURE_SERVER_KEY: undefined, HOWSURE_API_KEY: undefined };
  const { child, output } = start(process.execPath, [join(clone, "dist/cli/main.js"), ...args], { env });
  try {
    const address = await until(() => /http:\S+/.exec(output.stderr)?.[0], "the proxy");
    const call = (path, body) =>
      fetch(
        new URL(path, address),
        body && { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) },
      );
    return await use(call, provider.requests);
  } finally {
    child.kill("SIGKILL");
    provider.close();
  }
}

/** Each is a name, a route and a body. Every method is tried on one model, and the default one on the other set-ups. */
function casesOf(setup) {
  const byDefault = Object.entries(REQUESTS).flatMap(([route, bodies]) =>
    Object.entries(bodies).map(([kind, body]) => [`${route} ${kind} / auto`, route, body]),
  );
  const route = "/v1/chat/completions";
  const byMethod = (setup === "proxy" ? METHOD_NAMES.filter((name) => name !== "auto") : []).flatMap((method) =>
    ["choice", "tool call"].map((kind) => {
      const body = REQUESTS[route][kind];
      return [`${route} ${kind} / ${method}`, route, { ...body, howsure: { ...body.howsure, method } }];
    }),
  );
  return [["/v1/ask choice / auto", "/v1/ask", QUESTIONS.choice], ...byDefault, ...byMethod];
}

/** The routes that answer, and the names of the metrics. */
async function routesOf(call) {
  const routes = [];
  const gets = ["/v1/models", "/health", "/metrics", "/openapi.json"].map((path) => [path]);
  const posts = Object.entries(REQUESTS).map(([path, { choice }]) => [path, choice]);
  for (const [path, body] of [...gets, ...posts, ["/v1/ask", QUESTIONS.choice]]) {
    const { ok, headers } = await call(path, body);
    const own = [...headers.keys()].filter((name) => name.startsWith("x-howsure-"));
    if (ok) routes.push(`${body ? "POST" : "GET"} ${path}`, ...own.map((name) => `POST ${path} ${name}`));
  }
  return [...routes, ...(await (await call("/metrics")).text()).match(/(?<=^# TYPE )howsure_.*/gm)];
}

/** The proxy's routes, and the digests for each "set-up / request / method". */
export async function proxiedOf(clone) {
  const found = { routes: [], digests: {} };
  for (const [setup, flags] of Object.entries(SETUPS)) {
    await withProxy(clone, flags, async (call, requests) => {
      for (const [name, route, body] of casesOf(setup)) {
        const reply = await (await call(route, body)).json();
        const sent = requests.splice(0).map(({ url, raw }) => `${url} ${raw}`);
        found.digests[`${setup} / ${name}`] = digestsOf(sent, outcomeOf(reply.howsure ?? reply));
      }
      if (setup === "proxy") found.routes = await routesOf(call);
    });
  }
  return found;
}
