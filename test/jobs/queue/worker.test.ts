import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Redis } from "ioredis";
import { describe, expect, onTestFinished, test } from "vitest";
import { connect } from "../../../src/jobs/queue/protocol.js";
import { read, scratch, write } from "../../support/files.js";
import { cli, findProgram, freePort, startCli, until } from "../../support/programs.js";
import { serve } from "../../support/serve-for-test.js";
import { completion, leaning, refusing } from "../../support/server.js";
import { PNG } from "../../support/three-apis.js";
import { startValkey } from "../../support/valkey.js";

describe.skipIf(!findProgram("valkey-server"))("workers", () => {
  async function setUp(rows, options = {}) {
    const valkey = await startValkey(options);
    onTestFinished(valkey.stop);
    const server = await serve((body, { request }) =>
      request.headers.authorization === "Bearer bad-key"
        ? refusing(401, "Bad key")
        : sleep(30).then(() => leaning(body)),
    );
    const lines = Array.from({ length: rows }, (_, index) => `Item ${index} leans red by ${(500 + index) / 1000}`);
    const input = write("in.csv", `text,id\n${lines.join(",1\n")},1\n,empty\n`);
    const launch = (args, env) => {
      const running = startCli([...args, "--queue", valkey.url], { env });
      onTestFinished(() => running.child.kill("SIGKILL"));
      return running;
    };
    const [output, alone] = [join(scratch(), "out.jsonl"), join(scratch(), "alone.jsonl")];
    const score = ["score", input, "--labels", "red,green,blue", "--threshold", "0.55", ...server.flags];
    return {
      valkey,
      server,
      produce: () => launch([...score, "-o", output]),
      work: (flags = [], env = {}) =>
        launch(["worker", ...server.flags, "--concurrency", "2", "--no-cache", ...flags], env),
      async expectOneProcessOutput() {
        await cli([...score, "-o", alone, "--concurrency", "32"]);
        expect(read(output).split("\n")).toHaveLength(rows + 2);
        expect(read(output)).toBe(read(alone));
      },
    };
  }

  test("a server that runs out of memory stops the run with its reason", async () => {
    const { valkey, produce } = await setUp(3);
    const [producer, redis] = [produce(), new Redis(valkey.url)];
    onTestFinished(() => redis.disconnect());
    await until(async () => (await redis.keys("*row-*")).length > 0);
    await redis.config("SET", "maxmemory", "1");
    expect(await producer.done).toMatchObject({ status: 1, stderr: expect.stringContaining("raise its maxmemory") });
  });

  test.each([
    [["--cluster-enabled", "yes", "--cluster-port", "PORT"], "it is a cluster"],
    [["--maxmemory", "1"], "out of memory"],
  ])("a server with %j is refused at once", async (settings, reason) => {
    const port = String(await freePort());
    const valkey = await startValkey({ settings: settings.map((one) => one.replace("PORT", port)) });
    onTestFinished(valkey.stop);
    await expect(connect(valkey.url)).rejects.toThrow(reason);
  });

  test("the total includes what a failed row had spent", async () => {
    const valkey = await startValkey();
    onTestFinished(valkey.stop);
    const server = await serve((body) => (server.requests.length === 3 ? refusing(400, "No") : leaning(body)));
    const flags = ["--queue", valkey.url, ...server.flags];
    const worker = startCli(["worker", ...flags, "--price", "0,10000"]);
    onTestFinished(() => worker.child.kill("SIGKILL"));
    const input = "text\nThis leans red by 0.75\n";
    const { stderr } = await cli(["score", "-", "--labels", "red,green,blue", ...flags], { input });
    expect(stderr).toMatch(/1 failed: 2 calls, .*\$0\.040\./);
  });

  test("a worker gets a row's file as bytes, and needs no access to its folder", async () => {
    const valkey = await startValkey();
    onTestFinished(valkey.stop);
    const [server, folder] = [await serve(() => completion("Answer: 7\nConfidence: 80%")), scratch()];
    write("a.png", PNG, folder);
    const flags = ["--queue", valkey.url, ...server.flags];
    const worker = startCli(["worker", ...flags]);
    onTestFinished(() => worker.child.kill("SIGKILL"));
    const { stdout } = await cli(["score", ".", "--instruction", "Total?", "--type", "number", ...flags], {
      cwd: folder,
    });
    expect(JSON.parse(stdout)).toMatchObject({ file: "a.png", howsure: { answer: 7, confidence: 0.8 } });
    expect(server.requests.filter(({ raw }) => !raw.includes(PNG.toString("base64")))).toEqual([]);
  });

  test.each([true, false])(
    "with a worker killed and Valkey restarted (keeping its data: %s), every row comes out once",
    async (persistent) => {
      const { valkey, server, produce, work, expectOneProcessOutput } = await setUp(150, { persistent });
      const [workers, producer] = [[work(), work(), work()], produce()];
      await until(() => server.requests.length > 90 && workers[0].output.stderr.includes("Waiting"));
      workers[0].child.kill("SIGKILL");
      await until(() => server.requests.length > 180);
      await valkey.restart();
      expect((await producer.done).stderr).toMatch(/Scored 151 rows .* 1 failed/);
      await expectOneProcessOutput();
    },
    120_000,
  );

  test("the same command picks a killed run up, and leaves no row behind", async () => {
    const { valkey, server, produce, work, expectOneProcessOutput } = await setUp(40);
    const [worker, first] = [work([], { HOWSURE_API_KEY: "good-key" }), produce()];
    await until(() => server.requests.length > 30);
    first.child.kill("SIGKILL");
    await produce().done;
    expect(server.requests).toHaveLength(120);
    await expectOneProcessOutput();
    const redis = new Redis(valkey.url);
    expect(await redis.keys("*row-*").finally(() => redis.disconnect())).toEqual([]);
    worker.child.kill("SIGTERM");
    expect((await worker.done).status).toBe(0);
  });

  test("a worker of another model takes nothing, and one with a bad key leaves its rows to others", async () => {
    const { server, produce, work, expectOneProcessOutput } = await setUp(5);
    const [, producer] = [work(["--model", "other"]), produce()];
    await until(() => producer.output.stderr.includes("No worker for test is connected"));
    expect(server.requests).toHaveLength(0);
    expect(await work([], { HOWSURE_API_KEY: "bad-key" }).done).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("Check the key"),
    });
    work();
    await producer.done;
    await expectOneProcessOutput();
  });
});

test("a queue that isn't there is an error that leaves its password out", async () => {
  const server = await serve(leaning);
  const { status, stderr } = await cli([
    "worker",
    ...server.flags,
    "--queue",
    `redis://:secret@127.0.0.1:${await freePort()}`,
  ]);
  expect([status, stderr]).toEqual([
    1,
    expect.stringMatching(/^error: Can't use the queue at 127.0.0.1:\d+: .*ECONNREFUSED[^\n]*\n$/),
  ]);
  expect(stderr).not.toContain("secret");
});
