import { describe, expect, onTestFinished, test } from "vitest";
import { METHOD_NAMES } from "../../../src/core/names.js";
import { ask, openaiCompatible, score } from "../../../src/index.js";
import { openCache, withBatch } from "../../../src/node.js";
import { sleep } from "../../../src/util/async.js";
import { serveBatches } from "../../support/batches.js";
import { scratch, write } from "../../support/files.js";
import { byLeaning, shownChoices, stating, topTokens } from "../../support/models.js";
import { cli, startCli, until } from "../../support/programs.js";
import { serve } from "../../support/serve-for-test.js";
import { leaning, refusing } from "../../support/server.js";
import { APIS } from "../../support/wire.js";

const CHOICES = ["red", "green", "blue"];
const rowsOf = (count) =>
  Array.from({ length: count }, (_, row) => `Item ${row} leans ${CHOICES[row % 3]} by 0.${51 + (row % 40)}`);
const answering = (prompt) => {
  const [, label, percent] = /leans (\w+) by 0\.(\d+)/.exec(prompt);
  return prompt.includes("Confidence") ? stating(prompt, label, percent) : byLeaning(prompt);
};
const direct = (server, api) =>
  openaiCompatible({ model: "test", baseURL: server.url, api, price: [1, 1], retries: 1 });

async function batched(server, api, folder = scratch()) {
  const cache = await openCache(folder);
  onTestFinished(() => cache.close());
  return withBatch(direct(server, api), cache, { pauseMs: 10 });
}

async function scored(rows, options) {
  const all = [];
  for await (const { result, error } of score(rows, { choices: CHOICES, ...options })) all.push(result ?? error);
  return all;
}
const outcomes = (results) => results.map(({ answer, confidence }) => [answer, confidence]);

describe.each(APIS)("through %s", (api) => {
  test("a file goes in one batch, at half price, and gives what a direct run gives", async () => {
    const [server, rows] = [await serveBatches(answering), rowsOf(40)];
    const results = await scored(rows, { model: await batched(server, api), maxCost: 1 });
    const calls = api === "messages" ? 80 : 120;
    expect([server.live.length, server.batches.map(({ requests }) => requests.length)]).toEqual([1, [calls - 1]]);
    expect(results.at(-1).usage.cost).toBeCloseTo(((calls / 40) * 6) / 1e6, 12);
    expect(results[0].usage.cost).toBeCloseTo(((calls / 40) * 6 + 6) / 1e6, 12);
    expect(outcomes(results)).toEqual(outcomes(await scored(rows, { model: direct(server, api) })));
  });

  test("a request that fails inside a batch fails its row alone, and only it is sent again", async () => {
    let isBroken = true;
    const script = (prompt) =>
      isBroken && prompt.includes("Item 2") ? { status: 400, message: "The image is too small." } : answering(prompt);
    const server = await serveBatches(script);
    const model = await batched(server, api);
    const results = await scored(rowsOf(4), { model });
    expect(results.map(({ answer, code }) => answer ?? code)).toEqual(["red", "green", "call-failed", "red"]);
    expect(results[2].message).toContain("The image is too small.");
    isBroken = false;
    expect((await scored(rowsOf(4), { model }))[2].answer).toBe("blue");
    expect(server.batches.map(({ requests }) => requests.length)).toEqual(api === "messages" ? [7, 2] : [11, 3]);
  });

  test.each([
    ["is found, and not sent again", 1],
    ["is sent again if it never arrived", 2],
  ])("a batch whose reply is lost %s", async (_, tries) => {
    const server = await serveBatches(answering);
    const model = await batched(server, api);
    // An earlier batch of the same size must not be taken for it.
    await scored(rowsOf(1), { model });
    await scored(rowsOf(2), { model });
    let seen = 0;
    server.onCreate = () => {
      if (++seen > 1) return undefined;
      if (tries === 2) server.batches.pop();
      return refusing(502, "Bad gateway");
    };
    expect((await scored(rowsOf(3), { model }))[2].answer).toBe("blue");
    expect([seen, server.batches.length]).toEqual([tries, 3]);
  });
});

test.each([
  ["chat", "before it has the batch's id"],
  ["messages", "before it has the batch's id"],
  ["responses", "while it waits"],
])("a run through %s that is killed %s pays for nothing twice", async (api, moment) => {
  const server = await serveBatches(answering);
  const file = write("rows.csv", `question\n${rowsOf(6).join("\n")}\n`);
  const args = [
    "score",
    file,
    "--labels",
    CHOICES.join(),
    ...server.flags,
    "--api",
    api,
    "--batch",
    "--cache-dir",
    scratch(),
  ];
  server.isHeld = true;
  server.onCreate = () => (moment === "while it waits" ? undefined : "silence");
  const first = startCli(args);
  await until(() => (moment === "while it waits" ? first.output.stderr.includes("Sent batch") : server.batches.length));
  first.child.kill("SIGKILL");
  await first.done;
  server.isHeld = false;
  const { status, stdout, stderr } = await cli(args);
  expect([status, stderr]).toEqual([0, expect.stringContaining("Found batch batch_0")]);
  expect(
    stdout
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line))
      .map((row) => (row.howsure ?? row).answer),
  ).toEqual([...CHOICES, ...CHOICES]);
  expect([server.batches.length, server.paid().length]).toEqual([1, api === "messages" ? 12 : 18]);
});

test("a run that is cancelled leaves its batch for the next, which also recalls what the model refuses", async () => {
  const script = (prompt, body) =>
    "temperature" in body ? { status: 400, message: "temperature is not supported" } : answering(prompt);
  const [server, folder, stop] = [await serveBatches(script), scratch(), new AbortController()];
  Object.assign(server, { isHeld: true, onCreate: () => stop.abort() });
  await expect(
    scored(rowsOf(3), { model: await batched(server, "messages", folder), signal: stop.signal }),
  ).rejects.toThrow(/abort/);
  server.isHeld = false;
  // The first run gives up its claims on the cache a moment after it ends.
  await sleep(500);
  const results = await scored(rowsOf(4), { model: await batched(server, "messages", folder) });
  expect(results.map(({ warnings }) => warnings[0].code)).toEqual(Array(4).fill("fixed-temperature"));
  expect([server.live.length, server.batches.map(({ requests }) => requests.length)]).toEqual([2, [5, 2]]);
});

test("a batch with only a file of errors, or none at all, fails its rows with the provider's words", async () => {
  const server = await serveBatches((prompt) =>
    prompt.includes("Item 0") ? answering(prompt) : { status: 500, message: "It broke." },
  );
  const model = await batched(server, "chat");
  await scored(rowsOf(1), { model });
  expect((await scored(rowsOf(2), { model }))[1]).toMatchObject({
    code: "call-failed",
    message: expect.stringContaining("It broke."),
  });
  server.onCreate = (batch) => void Object.assign(batch, { failure: "Enqueued token limit reached." });
  expect((await scored([`${rowsOf(1)}!`], { model }))[0].message).toContain("Enqueued token limit reached.");
});

test("a batch over the account's limit on queued tokens goes in smaller ones, in turn", async () => {
  const [server, rows] = [await serveBatches(answering), rowsOf(12)];
  server.onCreate = (batch) => {
    if (batch.requests.length > 10)
      batch.failure = "Enqueued token limit reached for test. Limit: 90,000 enqueued tokens.";
  };
  const results = await scored(rows, { model: await batched(server, "chat") });
  const run = server.batches.filter(({ failure }) => !failure).flatMap(({ requests }) => requests);
  expect([run.length, server.batches.length - server.batches.filter(({ failure }) => !failure).length]).toEqual([
    35, 2,
  ]);
  expect(outcomes(results)).toEqual(outcomes(await scored(rows, { model: direct(server, "chat") })));
});

test("a long row tests the fields for the prompt cache live, though a short one came first", async () => {
  const script = (prompt, body) =>
    JSON.stringify(body).includes("prompt_cache")
      ? { status: 400, message: "Unknown parameter: prompt_cache_options" }
      : answering(prompt);
  const server = await serveBatches(script);
  const rows = rowsOf(4).map((question, row) => ({
    question,
    context: row > 0 ? "Some words. ".repeat(600) : undefined,
  }));
  const results = await scored(rows, { model: await batched(server, "chat") });
  expect(results.map(({ answer }) => answer)).toEqual([...CHOICES, "red"]);
  expect(JSON.stringify(server.batches)).not.toContain("prompt_cache");
});

test("a small budget sends smaller batches, and finishes the rows that it has begun", async () => {
  const server = await serveBatches(answering);
  const model = await batched(server, "messages");
  const results = await scored(rowsOf(12), { model, maxCost: 0.004 });
  expect(results.filter(({ answer }) => answer)).toHaveLength(12);
  expect(server.batches.length).toBeGreaterThan(1);
});

test("every method gives what it gives directly", async () => {
  const script = (prompt, { seed = 0 }) => {
    const [first] = shownChoices(prompt);
    if (first)
      return topTokens([
        ["A", 0.7],
        ["B", 0.3],
      ]);
    if (prompt.includes("new text only")) return `What is Peru's capital, take ${seed}?`;
    if (prompt.includes("percentage")) return "Confidence: 60%";
    return topTokens([
      [prompt.includes("Yes or No") ? "No" : ["Lima", "Cusco"][seed % 2], 0.6],
      ["Quito", 0.4],
    ]);
  };
  const server = await serveBatches(script);
  const model = await batched(server, "chat");
  const all = (modelOf) =>
    Promise.all(
      METHOD_NAMES.map((method) => {
        const choices = ["cape", "single"].includes(method) ? ["Lima", "Cusco"] : undefined;
        return ask({ question: "Which large city is the capital of Peru?", choices, method, model: modelOf() });
      }),
    );
  const results = await all(() => model);
  expect(server.live.length).toBeLessThanOrEqual(2);
  expect(server.batches.length).toBeLessThan(10);
  expect(outcomes(results)).toEqual(outcomes(await all(() => direct(server, "chat"))));
});

test("what can't work is refused with the reason", async () => {
  const server = await serve((body) => (body.model ? leaning(body) : refusing(404, "Not found")));
  await expect(scored(rowsOf(1), { model: await batched(server, "chat") })).rejects.toThrow(
    "This server has no batch API",
  );
  expect(() => withBatch({ version: 1, id: "mine", generate: async () => [] }, undefined)).toThrow(/needs a model/);
  expect(await cli(["ask", "Why?", ...server.flags, "--batch", "--no-cache"])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("--no-cache"),
  });
});
