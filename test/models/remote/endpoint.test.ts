import { AzureOpenAI } from "openai";
import { expect, test } from "vitest";
import { createEndpoint } from "../../../src/models/remote/endpoint.js";
import { openModel } from "../../../src/node.js";
import { serve } from "../../support/serve-for-test.js";
import { refusing } from "../../support/server.js";
import { apiAt, wireReply } from "../../support/wire.js";

const REQUEST = { messages: [{ role: "user", content: "Hi" }], temperature: 0, maxTokens: 20, sample: 0 };
const answering = (body, { request }) => ({ json: wireReply(apiAt(request.url) ?? "chat", "Hello", body) });
const twice = async (model) => [...(await model.generate([REQUEST])), ...(await model.generate([REQUEST]))];

test.each([
  ["messages", "/v1", "x-api-key"],
  ["chat", "/openai/deployments/d", "api-key"],
])("on %s at %s, a server that takes only a bearer token gets one from then on", async (api, path, usual) => {
  const server = await serve((body, context) =>
    context.request.headers.authorization === "Bearer the-key" ? answering(body, context) : refusing(401, "No."),
  );
  await twice(await openModel("m", { baseURL: new URL(path, server.url).href, api, apiKey: "the-key" }));
  const keys = server.requests.map(({ headers }) => [usual, "authorization"].filter((name) => name in headers));
  expect(keys).toEqual([[usual], ["authorization"], ["authorization"]]);
});

test("from a deployment's URL, each route is where Azure's own client finds it", async () => {
  const [ours, theirs] = [await serve(answering), await serve(answering)];
  const azure = new AzureOpenAI({ endpoint: new URL(theirs.url).origin, apiKey: "the-key", apiVersion: "7" });
  await azure.chat.completions.create({ model: "east", messages: [] });
  await azure.responses.create({ model: "east", input: "Hi" });
  await azure.batches.retrieve("b1");
  await azure.files.content("f1");

  const baseURL = new URL("/openai/deployments/east?api-version=7", ours.url).href;
  for (const api of ["chat", "responses"])
    await (await openModel("gpt-4o", { baseURL, api, apiKey: "the-key" })).generate([REQUEST]);
  for (const path of ["/batches/b1", "/files/f1/content"])
    await createEndpoint({ baseURL, apiKey: "the-key" }).post(undefined, AbortSignal.timeout(60_000), { path });
  const seen = ({ requests }) => requests.map(({ url, body, headers }) => [url, body.model, headers["api-key"]]);
  expect(seen(ours)).toEqual(seen(theirs));
});

test("a header replaces the key's, whatever its case, and is no part of the model's id", async () => {
  const server = await serve(answering);
  const header = ["Authorization: Basic other-secret", "X-Team:a: b"];
  const model = await openModel("m", { baseURL: server.url, apiKey: "the-key", header });
  await model.generate([REQUEST]);
  expect(server.requests[0].headers).toMatchObject({ authorization: "Basic other-secret", "x-team": "a: b" });
  expect(model.id).toBe(`m@${server.url}`);
});

test("no error quotes a header", async () => {
  const { url: baseURL } = await serve(() => refusing(400, 'The token se"cret-1 is spent.'));
  const failure = (header) => openModel("m", { baseURL, header }).then(twice).catch(String);
  expect(await failure('X-Token: Bearer se"cret-1')).toContain("The token [key] is spent.");
  for (const header of ["secret-1", "X Token: secret-1", "X-Token: secret-1\nHost: a"])
    expect(await failure(header)).toMatch(/^HowsureError: (?!.*secret).*header/s);
});
