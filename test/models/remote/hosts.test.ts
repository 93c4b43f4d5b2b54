import { expect, test } from "vitest";
import { ask, openaiCompatible } from "../../../src/index.js";
import { serve } from "../../support/serve-for-test.js";
import { leaning, refusing } from "../../support/server.js";
import { provider, proxyTo, requestIn } from "../../support/three-apis.js";

const ASKED = { question: "This leans red by 0.75", choices: ["red", "blue"] };

/** The last request of a question to this host, whose calls all go to a server on loopback. */
async function lastRequest(host, script = leaning) {
  const server = await serve(script);
  const model = openaiCompatible({
    model: "m",
    baseURL: `https://${host}/v1`,
    fetch: (_, sent) => fetch(server.url, sent),
  });
  expect((await ask({ model, ...ASKED })).confidence).toBeCloseTo(0.75);
  return server.requests.at(-1).body;
}

test.each([
  ["api.openai.com", false, undefined],
  ["mine.openai.azure.com", false, undefined],
  ["mine.westus.cloudapp.azure.com", false, -1],
  ["generativelanguage.googleapis.com", undefined, undefined],
  ["openrouter.ai", false, 0],
])("%s gets store: %s and top_k: %s", async (host, ...fields) => {
  const { store, top_k } = await lastRequest(host);
  expect([store, top_k]).toEqual(fields);
});

test.each([
  [
    'Invalid JSON payload received. Unknown name "store": Cannot find field.',
    (body) => "store" in body,
    [undefined, -1],
  ],
  ["It has a topK value of -1 but the supported range is from 1 to 65.", (body) => "top_k" in body, [false, undefined]],
  ["top_k: must be greater than or equal to 0", (body) => body.top_k < 0, [false, 0]],
])("only the field that is refused changes: %s", async (complaint, refuses, fields) => {
  const body = await lastRequest("gateway.invalid", (one) => (refuses(one) ? refusing(400, complaint) : leaning(one)));
  expect([body.store, body.top_k]).toEqual(fields);
});

test.each([
  [["top_k", "min_p"], true],
  [["top_k", "min_p", "top_p", "seed", "logprobs", "temperature", "n"], false],
])("with OpenRouter's require_parameters, variants do without %s", async (lacking, keepsTemperature) => {
  const inner = await provider("Paris", ["Answer: Paris"]);
  const upstream = await serve(async (body, { raw }) =>
    lacking.some((field) => field in body)
      ? refusing(404, "No endpoints found that can handle the requested parameters.", { code: 404 })
      : (await fetch(`${inner.url}/chat/completions`, { method: "POST", body: raw })).json(),
  );
  const more = { provider: { require_parameters: true } };
  const { rating } = await proxyTo(upstream, { method: "sampling" });
  expect(await rating("chat", requestIn("chat", "Capital?", undefined, more))).toMatchObject({ confidence: 1 });
  const { body } = inner.added().at(-1);
  expect([body.provider, "temperature" in body]).toEqual([more.provider, keepsTemperature]);
});
