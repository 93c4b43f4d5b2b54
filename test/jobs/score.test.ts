import { existsSync, readdirSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parse } from "csv-parse/sync";
import { describe, expect, test } from "vitest";
import { score } from "../../src/index.js";
import { parseTrace } from "../../src/records/trace.js";
import { seededRandom } from "../../src/util/random.js";
import { parseLines, read, scratch, write } from "../support/files.js";
import { byLeaning, scripted } from "../support/models.js";
import { cli, startCli } from "../support/programs.js";
import { serve } from "../support/serve-for-test.js";
import { completion, leaning, promptOf, refusing } from "../support/server.js";

const LABELS = ["red", "green", "blue"];
const items = (count) =>
  Array.from({ length: count }, (_, index) => ({
    id: String(index).padStart(3, "0"),
    label: LABELS[index % 3],
    weight: (500 + index) / 1000,
  }));
const textOf = ({ id, label, weight }) => `Item ${id} leans ${label} by ${weight}`;

/** A file of rows, and the command that scores it. */
function job(server, count, ...flags) {
  const input = write(
    "in.csv",
    `id,text\n${items(count)
      .map((item) => `${item.id},${textOf(item)}`)
      .join("\n")}\n`,
  );
  const output = join(dirname(input), "out.csv");
  const args = [
    "score",
    input,
    "-o",
    output,
    "--labels",
    LABELS.join(),
    "--cache-dir",
    scratch(),
    ...server.flags,
    ...flags,
  ];
  const expectAllRight = () =>
    expect(parse(read(output), { columns: true })).toEqual(
      items(count).map((item) => ({
        id: item.id,
        text: textOf(item),
        howsure_answer: item.label,
        howsure_confidence: String(item.weight),
        howsure_decision: "",
        howsure_error: "",
        howsure_trace: expect.toSatisfy((text) => parseTrace(text).raw === Number(item.weight)),
      })),
    );
  return { input, output, args, expectAllRight };
}

describe("the library", () => {
  test("yields rows in order, with a bad row's error in its place", async () => {
    const model = scripted(async (prompt) => {
      await sleep(prompt.includes("0.9") ? 30 : 0);
      return byLeaning(prompt);
    });
    const seen = [];
    for await (const done of score(
      ["leans red by 0.9", " ", { question: "leans b by 0.6", choices: ["a", "b"], n: 99 }],
      { model, choices: LABELS },
    )) {
      seen.push([done.index, done.error?.message ?? done.result.answer, done.result?.usage.calls]);
    }
    expect(seen).toEqual([
      [0, "red", 3],
      [1, "The question is empty. Give its text.", undefined],
      [2, "b", 4],
    ]);
  });

  test("reads no further ahead than it works", async () => {
    let taken = 0;
    function* endless() {
      for (;;) yield `${taken++} leans red by 0.9`;
    }
    for await (const { index } of score(endless(), { model: scripted(byLeaning), choices: LABELS, concurrency: 4 }))
      if (index === 10) break;
    expect(taken).toBeLessThan(20);
  });
});

describe("the command", () => {
  test("with a third of the calls failing, every row is right and in order", async () => {
    const random = seededRandom("faults");
    const faults = [
      () => refusing(429, "Slow down", {}, { "retry-after-ms": "20" }),
      () => refusing(503, "Busy"),
      (response) => void response.destroy(),
      () => undefined,
      (response) => void response.end('{"choices": [{"mess'),
    ];
    const server = await serve((body, { response }) =>
      random() < 1 / 3 ? faults[Math.floor(random() * 5)](response) : leaning(body),
    );
    const { args, expectAllRight } = job(server, 60, "--timeout", "0.3", "--concurrency", "32", "--retries", "14");
    expect(await cli(args)).toMatchObject({
      status: 0,
      stdout: "",
      stderr: expect.stringMatching(/Scored 60 rows .* 0 failed: 180 calls, 1,800 tokens in/),
    });
    expectAllRight();
    expect(server.requests.length).toBeGreaterThan(230);
  });

  test.each([1, 37, 120])("after kill -9 at call %i, only the calls in flight are repeated", async (killAt) => {
    let first;
    const server = await serve((body) =>
      server.requests.length === killAt && first.child.kill("SIGKILL") ? undefined : leaning(body),
    );
    const { args, output, expectAllRight } = job(server, 40, "--concurrency", "4");
    write("out.csv", "the old output", dirname(output));
    first = startCli(args);
    await first.done;
    expect(read(output)).toBe("the old output");
    await cli(args);
    const calls = server.requests.length;
    expect(calls).toBeLessThanOrEqual(120 + 4);
    expect((await cli(args)).stderr).toContain("0 calls and 120 from the cache");
    expect(server.requests).toHaveLength(calls);
    expectAllRight();
    expect(readdirSync(dirname(output)).sort()).toEqual(["in.csv", "out.csv"]);
  });

  test("several processes share one new cache", async () => {
    const [server, folder] = [await serve(leaning), scratch()];
    const jobs = [1, 2, 3].map(() => job(server, 50, "--cache-dir", folder));
    for (const { status } of await Promise.all(jobs.map(({ args }) => cli(args)))) expect(status).toBe(0);
    for (const { expectAllRight } of jobs) expectAllRight();
  });

  test("--dry-run calls nothing, and --max-calls is a hard budget that a rerun continues from", async () => {
    const server = await serve(leaning);
    const { args, output, expectAllRight } = job(server, 20);
    const estimate = async () => JSON.parse((await cli([...args, "--dry-run", "--json"])).stdout);
    expect(await estimate()).toMatchObject({ rows: 20, calls: 60, cachedCalls: 0 });
    expect(await cli([...args, "--max-calls", "31"])).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/first 10 rows are in .*partial[\s\S]*--max-calls/),
    });
    expect([server.requests.length, existsSync(output)]).toEqual([30, false]);
    expect(await estimate()).toMatchObject({ calls: 30, cachedCalls: 30 });
    expect((await cli([...args, "--max-calls", "30"])).status).toBe(0);
    expectAllRight();
  });

  test.each([
    [refusing(429, "Out", { type: "insufficient_quota" }), /quota or credit is spent/],
    [completion({ text: "Let me think about", finish: "length" }), /cut off.*--max-tokens/],
  ])("trouble that would hit every row stops the run %#", async (reply, message) => {
    const server = await serve((body) => (server.requests.length > 9 ? reply : leaning(body)));
    const { args, output } = job(server, 400, "--concurrency", "2");
    expect(await cli(args)).toMatchObject({ status: 1, stderr: expect.stringMatching(message) });
    expect(server.requests.length).toBeLessThan(80);
    expect(existsSync(output)).toBe(false);
  });

  test("JSON Lines on standard input keep their bytes, and bad rows get their error", async () => {
    const server = await serve((body) => (promptOf(body).includes("long") ? refusing(400, "Too long") : leaning(body)));
    const good = '{"id": 12345678901234567890, "n": 1.0, "prompt": "leans b by 0.8", "choices": ["a", "b"]}';
    const input = [
      good,
      "{broken",
      '{"prompt": "long", "choices": ["a", "b"]}',
      '{"prompt": "Which?", "choices": ["a"]}',
    ].join("\n");
    const { status, stdout } = await cli(["score", "-", ...server.flags, "--threshold", "0.7"], { input });
    expect(status).toBe(1);
    expect(stdout.startsWith(good.slice(0, -1))).toBe(true);
    const results = parseLines(stdout).map(({ howsure }) => howsure);
    expect(results).toMatchObject([
      { answer: "b", confidence: 0.8, decision: "accept" },
      { error: "It is not valid JSON." },
      { error: expect.stringContaining("Too long") },
      { error: expect.stringContaining("two") },
    ]);
    expect(results[0].evidence).toBeUndefined();
    expect(results[2].confidence).toBeUndefined();
  });

  test("a formula stays text, a number stays a number", async () => {
    const server = await serve((body) => completion(promptOf(body).includes("formula") ? "=SUM(A1)" : "-3"));
    const [input, output] = [write("in.csv", "question\nA formula?\nA sum?\n"), join(scratch(), "out.csv")];
    await cli(["score", input, "-o", output, "--method", "sampling", ...server.flags]);
    expect(parse(read(output), { columns: true }).map((row) => row.howsure_answer)).toEqual(["'=SUM(A1)", "-3"]);
  });

  test("given answers and schemas work on files", async () => {
    const server = await serve((body) =>
      promptOf(body).includes("JSON Schema") ? completion('{"total": 5}\nConfidence: 100%') : leaning(body),
    );
    const input = write("in.csv", 'text,mine,parsed\nleans red by 0.8,blue,"{""total"": 6}"\n');
    const run = async (...flags) =>
      parseLines((await cli(["score", input, ...server.flags, ...flags])).stdout)[0].howsure;
    expect(await run("--labels", "red,blue", "--answer-column", "mine")).toMatchObject({
      answer: "blue",
      confidence: 0.2,
    });
    const schema = write("schema.json", '{"type": "object", "properties": {"total": {"type": "number"}}}');
    expect(await run("--schema", schema)).toMatchObject({ answer: { total: 5 }, fields: { total: { confidence: 1 } } });
    expect(await run("--schema", schema, "--answer-column", "parsed")).toMatchObject({
      confidence: 0,
      fields: { total: { answer: 6 } },
    });
  });

  test("bad usage is refused before any call, and the input is never overwritten", async () => {
    const server = await serve(leaning);
    const { input, args } = job(server, 2);
    const link = join(dirname(input), "link.csv");
    symlinkSync(input, link);
    for (const flags of [
      ["-o", input],
      ["-o", link],
      ["-o", "missing/out.csv"],
      ["-o", "out.docx"],
      ["--method", "nope"],
      ["-n", "999"],
      ["--labels", "red,"],
      ["--question-column", "nope"],
      ["--nope"],
    ]) {
      expect(await cli([...args, ...flags])).toMatchObject({
        status: 2,
        stdout: "",
        stderr: expect.stringMatching(/^error: [^\n]*\n(\(Did you.*\n)?$/),
      });
    }
    expect(server.requests).toHaveLength(0);
    expect(read(input)).toMatch(/^id,text\n/);
  });
});

test("--context goes before a row's own", async () => {
  const server = await serve(leaning);
  const input = write("in.csv", "text,context\nIt leans red by 0.9,By phone\n");
  await cli(["score", input, "--labels", "red,blue", "--context", write("c.txt", "The policy"), ...server.flags]);
  expect(promptOf(server.requests[0].body)).toContain("The policy\n\nBy phone");
});
