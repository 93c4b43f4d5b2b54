import { expect, test } from "vitest";
import { openaiCompatible } from "../../src/index.js";
import { rateThrough } from "../support/rate-through.js";
import { provider, proxyTo, requestIn, TWO_OF_THREE } from "../support/three-apis.js";
import { CAPITAL } from "../support/upstream.js";

const SOURCES = [
  { documents: [{ title: "Atlas", text: "Paris is the capital." }] },
  { extra_body: { google: { cached_content: "cachedContents/1" } } },
  { data_sources: [{ type: "azure_search", parameters: { index_name: "atlas" } }] },
  { a_field_of_next_year: { level: 2 } },
];

test.each([
  ...SOURCES.map((fields) => ["chat", fields]),
  ["responses", { store: true, storage_routing: { route: "eu" }, access_programs: { cyber: "standard" } }],
  ["messages", { billing_policy: { bill_to: "user_profile" }, a_field_of_next_year: 1 }],
])("variants on %s take over %j", async (api, fields) => {
  const { confidence, added } = await rateThrough(api, "Paris", fields);
  expect([confidence, added.map(({ body }) => body)]).toMatchObject([0.5, [fields, fields, fields]]);
});

test.each(SOURCES)("another model can't be shown %j, so a panel gives no score", async (fields) => {
  const panel = [openaiCompatible({ model: "other", baseURL: (await provider("Paris")).url })];
  expect(await rateThrough("chat", "Paris", fields, { settings: { panel } })).toEqual({
    code: "unsupported",
    error: expect.stringContaining(Object.keys(fields)[0]),
    added: [],
  });
});

test.each([
  ["chat", { search_parameters: { mode: "on" } }],
  ["chat", { chat_id: "c1" }],
  ["messages", { thread: { type: "continue", previous_message_id: "m1" } }],
])("on %s, %j would run a tool or store a turn, and gives no score", async (api, fields) => {
  const error = expect.stringContaining(Object.keys(fields)[0]);
  expect(await rateThrough(api, "Paris", fields)).toEqual({ code: "unsupported", error, added: [] });
});

test("variants and the judge get the headers that the body depends on, but not the client's key or version", async () => {
  const upstream = await provider("Paris", TWO_OF_THREE);
  const { post } = await proxyTo(upstream, { method: { read: "stated" } });
  const kept = { "anthropic-beta": "fast-mode-2026-02-01", "anthropic-workspace-id": "wrkspc_1" };
  const headers = { ...kept, "anthropic-version": "2026-10-21", "x-api-key": "client-key" };
  await post("messages", requestIn("messages", CAPITAL, undefined, { speed: "fast" }), headers);
  const sent = (version) => ({
    body: { speed: "fast" },
    headers: { ...kept, "anthropic-version": version, "x-api-key": "upstream-key" },
  });
  expect(upstream.requests).toMatchObject([sent("2026-10-21"), ...Array(4).fill(sent("2023-06-01"))]);
});
