import { join } from "node:path";
import { createOpenAI } from "@ai-sdk/openai";
import { generateText, Output, wrapLanguageModel } from "ai";
import { afterAll, beforeAll, expect, test } from "vitest";
import { z } from "zod";
import { confidence, ratingIn } from "../../src/ai-sdk.js";
import { openaiCompatible, tune } from "../../src/index.js";
import { read, scratch, write } from "../support/files.js";
import { codes } from "../support/models.js";
import { cli } from "../support/programs.js";
import { proxy } from "../support/serve-command.js";
import { completion, promptOf, startServer } from "../support/server.js";
import { conversation, onDay, SCHEMA, sorted, TEMPLATE, teamOf, tickets, VOTES } from "../support/tickets.js";

const folder = scratch();
const file = (name) => join(folder, name);
const FORMAT = { type: "json_schema", json_schema: { name: "ticket", schema: SCHEMA } };
let upstream, asking;

beforeAll(async () => {
  upstream = await startServer((body) => {
    const prompt = promptOf(body);
    if (body.response_format || prompt.includes("JSON"))
      return completion(JSON.stringify(sorted(prompt)), body, body.model);
    return completion(
      `Answer: ${teamOf(prompt)}${prompt.includes("Confidence") ? "\nConfidence: 90%" : ""}`,
      body,
      body.model,
    );
  });
  const lines = tickets().map(({ answer, ...row }) => JSON.stringify({ ...row, reply: answer }));
  write("rows.jsonl", lines.join("\n"), folder);
  write("system.txt", `${TEMPLATE}\n`, folder);
  write("schema.json", JSON.stringify({ $schema: "http://json-schema.org/draft-07/schema#", ...SCHEMA }), folder);
  asking = [
    "-m",
    "big",
    "--base-url",
    upstream.url,
    ..."--schema schema.json --answer-column reply --read vote -n 2".split(" "),
  ];
});
afterAll(() => upstream.close());

const run = (line, ...more) => cli([...line.split(" "), ...more], { cwd: folder });

test("score names the field that holds rows back, and eval fails a build on accuracy and on the share that passes", async () => {
  const limits = "eval rows.jsonl -o run.json --threshold 0.8 --min-accuracy 100% --min-coverage 0.9";
  const [scored, all] = await Promise.all([run("score rows.jsonl -o all.jsonl", ...asking), run(limits, ...asking)]);
  expect(scored.stderr).toMatch(/"summary" is the least sure in 40 of 40 rows.*--fields/);
  expect(all.stderr).toMatch(/"summary" sends the most rows to review/);
  expect([all.status, all.stderr]).toEqual([
    1,
    expect.stringMatching(/0% of the rows, below --min-accuracy 100%.\n.*below --min-coverage 90%/),
  ]);
  expect((await run(`${limits} --fields team`, ...asking)).status).toBe(0);
});

test("tune points at the part that varied, and takes the template from a file with no call", async () => {
  await run("score rows.jsonl -o scored.jsonl --fields team", ...asking);
  const calls = upstream.requests.length;
  const [plain, slotted] = await Promise.all([
    run("tune scored.jsonl --max-error 10%"),
    run("tune scored.jsonl --max-error 10% --system system.txt --fields team -o sort.json"),
  ]);
  expect(plain.stderr).toContain("--system 'Today is {{part}}. Sort the ticket.'");
  expect(slotted.stdout).toContain("{{date}} may hold up to 40 characters: 4 words, in 1 sentence on 1 line.");
  expect(upstream.requests.length).toBe(calls);
});

test("that profile holds in the middleware with zod", async () => {
  const model = wrapLanguageModel({
    model: createOpenAI({ baseURL: upstream.url, apiKey: "key" }).chat("big"),
    middleware: confidence({ profile: JSON.parse(read(file("sort.json"))) }),
  });
  const schema = z.object({ team: z.enum(["shipping", "billing"]), summary: z.string() });
  const { providerMetadata } = await generateText({
    model,
    system: onDay(30),
    prompt: "A refund?",
    output: Output.object({ schema }),
  });
  expect(ratingIn(providerMetadata)).toMatchObject({ decision: "accept", certified: true, warnings: [] });
});

test("one proxy gives each request its model and its profile, and watches each for drift", async () => {
  const model = openaiCompatible({ model: "small", baseURL: upstream.url });
  const rows = tickets(() => "Name the team.").map(({ messages, answer: { team } }) => ({
    messages,
    answer: team,
    expected: team,
  }));
  const { profile } = await tune(rows, { model, choices: ["billing", "shipping"], method: VOTES, maxError: 0.1 });
  const profiles = ["--profile", file("sort.json"), "--profile", write("team.json", JSON.stringify(profile))];
  const { client, get, output } = await proxy(["--models", "big,small", "--base-url", upstream.url, ...profiles]);
  const rate = async (name, system, more = {}) =>
    (await client.chat.completions.create({ model: name, messages: conversation(system, "A refund?"), ...more }))
      .howsure;
  const sort = (name, system) => rate(name, system, { response_format: FORMAT });

  const before = upstream.requests.length;
  expect(await sort("big", onDay(30))).toMatchObject({ profile: "sort.json", decision: "accept", certified: true });
  expect(await rate("small", "Name the team.")).toMatchObject({
    profile: "team.json",
    decision: "accept",
    certified: true,
  });
  expect(
    upstream.requests
      .slice(before)
      .map(({ body }) => body.model)
      .join(),
  ).toBe("big,big,big,small,small,small");

  for (const other of [
    await sort("small", onDay(30)),
    await sort("big", "Write a poem."),
    await rate("big", "Name the team."),
  ]) {
    expect(other).toMatchObject({ profile: null, scale: "raw", decision: "review", certified: false });
    expect(codes(other)).toContain("no-profile");
  }
  await expect(rate("dear", "Name the team.")).rejects.toMatchObject({ status: 404, code: "model_not_found" });
  expect((await client.models.list()).data.map(({ id }) => id)).toEqual(["big", "small"]);

  await Promise.all(Array.from({ length: 40 }, () => rate("small", "Name the team.")));
  await Promise.all(Array.from({ length: 4 }, () => sort("big", "Write a poem.")));
  expect(codes(await sort("big", onDay(30)))).toEqual([]);
  const metrics = await (await get("/metrics")).text();
  expect(metrics).toContain('howsure_drift{profile="team.json",model="small"} 1');
  expect(metrics).toContain('howsure_drift{profile="sort.json",model="big"} 0');
  expect(output.stderr).toMatch(/team.json on small: The last \d+ rows have drifted/);
  expect(output.stderr).toMatch(/"summary" is the least sure in 5 of 5 rows/);
});
