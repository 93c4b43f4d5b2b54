import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { openaiCompatible } from "../../../src/index.js";
import { serve } from "../../support/serve-for-test.js";
import { completion } from "../../support/server.js";

test("a long timeout outlasts the patience of Node.js's own fetch", async () => {
  const { url: baseURL } = await serve(() => sleep(2000, completion("Late")));
  // The process's dispatcher is replaced by one whose five minutes are a moment.
  await fetch("data:,");
  const name = Symbol.for(`undici.globalDispatcher.${Number.parseInt(process.versions.undici, 10) >= 8 ? 2 : 1}`);
  const usual = globalThis[name];
  globalThis[name] = new usual.constructor({ headersTimeout: 1 });
  onTestFinished(() => void Object.assign(globalThis, { [name]: usual }));
  const request = { messages: [{ role: "user", content: "Hi" }], temperature: 0, maxTokens: 5, sample: 0 };
  const reply = (timeoutMs) => openaiCompatible({ model: "m", baseURL, timeoutMs, retries: 0 }).generate([request]);
  const [patient, usualOne] = await Promise.allSettled([reply(900_000), reply(100_000)]);
  expect([patient.value[0].text, usualOne.reason.message]).toEqual([
    "Late",
    expect.stringContaining("HEADERS_TIMEOUT"),
  ]);
});

test("a redirect is not followed, and stops the run at once", async () => {
  const elsewhere = await serve(() => completion("Moved"));
  const headers = { location: `${elsewhere.url}/chat/completions` };
  const { url: baseURL, requests } = await serve(() => ({ status: 308, headers, json: {} }));
  const request = { messages: [{ role: "user", content: "Hi" }], temperature: 0, maxTokens: 5, sample: 0 };
  await expect(openaiCompatible({ model: "m", baseURL }).generate([request])).rejects.toMatchObject({
    code: "model-unavailable",
    message: expect.stringContaining("redirects"),
  });
  expect([requests.length, elsewhere.requests.length]).toEqual([1, 0]);
});
