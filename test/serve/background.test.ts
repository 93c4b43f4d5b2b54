import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { BACKLOG, createBackground } from "../../src/serve/background.js";
import { ROOT, write } from "../support/files.js";
import { until } from "../support/programs.js";
import { proxy } from "../support/serve-command.js";
import { serve } from "../support/serve-for-test.js";
import { APIS, provider, proxyTo, requestIn, streamText, TWO_OF_THREE, WIRE } from "../support/three-apis.js";
import { CAPITAL } from "../support/upstream.js";

/** Variants that are answered only once `release` is called. */
function heldVariants() {
  let release;
  const released = new Promise((resolve) => {
    release = resolve;
  });
  return { release, variants: TWO_OF_THREE.map((reply) => released.then(() => reply)) };
}

test.each(
  APIS.flatMap((api) => [
    [api, false],
    [api, true],
  ]),
)("a reply on %s is whole before any variant is answered (streamed: %s)", async (api, stream) => {
  const [{ release, variants }, lines] = [heldVariants(), []];
  const options = { background: createBackground(1), log: (line) => lines.push(JSON.parse(line)) };
  const { post } = await proxyTo(await provider("Paris", variants), { method: { read: "stated" } }, options);
  const sent = WIRE[api].whole({ text: "Paris" });
  const text = await (await post(api, requestIn(api, CAPITAL, undefined, { stream }))).text();
  expect([text, lines]).toEqual([stream ? streamText(WIRE[api].events(sent)) : JSON.stringify(sent), []]);
  release();
  expect(await until(() => lines[0])).toMatchObject({ id: "reply-1", confidence: 0.5, calls: 4 });
});

test("the stated share is drawn", () => {
  const drawn = (share) => Array.from({ length: 10_000 }).filter(createBackground(share).draws).length;
  expect([drawn(0), Math.round(drawn(0.1) / 100), drawn(1)]).toEqual([0, 10, 10_000]);
});

test("past the backlog, replies still go out, and their ratings are counted as dropped", async () => {
  const { origin, post } = await proxyTo(
    await provider("Paris", heldVariants().variants),
    {},
    { background: createBackground(1) },
  );
  const room = BACKLOG.running + BACKLOG.waiting;
  for (let sent = 0; sent < room + 3; sent++) await (await post("chat", requestIn("chat", CAPITAL))).text();
  const metrics = await (await fetch(`${origin}/metrics`)).text();
  expect([metrics.includes(`howsure_backlog ${room}\n`), /outcome="dropped"\} (\d+)/.exec(metrics)[1]]).toEqual([
    true,
    "3",
  ]);
});

const EVENT = {
  "gen_ai.evaluation.name": "howsure.confidence",
  "gen_ai.evaluation.score.value": 0.5,
  "gen_ai.evaluation.score.label": "review",
  "gen_ai.response.id": "reply-1",
};

/** Has the command rate one reply in the background, and stops it while that rating is still in hand. */
async function rateAndStop(env) {
  const { release, variants } = heldVariants();
  const { flags } = await provider("Paris", variants);
  const { post, child, done } = await proxy(
    [...flags, "--background", "100%", "--read", "stated", "--threshold", "0.9"],
    env,
  );
  await (await post("/responses", requestIn("responses", CAPITAL))).text();
  child.kill("SIGTERM");
  release();
  return done;
}

test("the command logs the score, and posts it to the collector that the environment names", async () => {
  const collector = await serve(() => ({}));
  const env = {
    OTEL_EXPORTER_OTLP_ENDPOINT: new URL(collector.url).origin,
    OTEL_EXPORTER_OTLP_HEADERS: "x-team=a%20b,x-token=c+d==",
  };
  const { status, stderr } = await rateAndStop(env);
  expect([status, JSON.parse(/^\{.*/m.exec(stderr)[0])]).toMatchObject([
    0,
    { route: "/v1/responses", decision: "review" },
  ]);
  const [{ url, headers, body, raw }] = collector.requests;
  const [{ eventName, attributes }] = body.resourceLogs[0].scopeLogs[0].logRecords;
  expect([url, headers["x-team"], headers["x-token"], eventName]).toEqual([
    "/v1/logs",
    "a b",
    "c+d==",
    "gen_ai.evaluation.result",
  ]);
  expect(
    Object.fromEntries(attributes.map(({ key, value }) => [key, value.doubleValue ?? value.stringValue])),
  ).toMatchObject(EVENT);
  expect(raw + stderr).not.toMatch(/Paris|France/);
});

test("it emits the score through OpenTelemetry's own SDK, where that was loaded first", async () => {
  const setUp = `import { createRequire } from "node:module";
    const require = createRequire(${JSON.stringify(join(ROOT, "package.json"))});
    const { LoggerProvider } = require("@opentelemetry/sdk-logs");
    const onEmit = ({ eventName, attributes }) => console.log(JSON.stringify({ eventName, attributes }));
    const processors = [{ onEmit, forceFlush: async () => {}, shutdown: async () => {} }];
    require("@opentelemetry/api-logs").logs.setGlobalLoggerProvider(new LoggerProvider({ processors }));`;
  const { stdout } = await rateAndStop({ NODE_OPTIONS: `--import ${pathToFileURL(write("set-up.mjs", setUp))}` });
  expect(JSON.parse(stdout)).toMatchObject({ eventName: "gen_ai.evaluation.result", attributes: EVENT });
});
