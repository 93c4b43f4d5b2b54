import { once } from "node:events";
import { existsSync, readdirSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { ask, evaluate, openaiCompatible } from "../../src/index.js";
import { openCache, withCache } from "../../src/node.js";
import { ROOT, read, scratch, write } from "../support/files.js";
import { believing, GAS } from "../support/models.js";
import { cli, start, startCli, until } from "../support/programs.js";
import { serve } from "../support/serve-for-test.js";
import { completion, leaning, promptOf } from "../support/server.js";

const LEANING = { question: "This leans red by 0.75", choices: ["red", "green", "blue"] };
const modelAt = ({ url }) => openaiCompatible({ model: "m", baseURL: url });

test.each([{ concurrency: 0 }, { threshold: null }, { grade: "nope" }])("%j is an input error", async (more) => {
  const options = { model: believing({ Oxygen: 1, Nitrogen: 1 }), ...more };
  await expect(evaluate([{ ...GAS, expected: "Oxygen" }], options)).rejects.toMatchObject({ code: "input" });
});

test("a blank reply is tried again, and never cached", async () => {
  let blanks = 1;
  const server = await serve((body) => (blanks-- > 0 ? completion("") : leaning(body)));
  const model = withCache(modelAt(server), await openCache(scratch()));
  expect(await ask({ ...LEANING, model })).toMatchObject({ confidence: 0.75, usage: { calls: 4 } });
  blanks = Infinity;
  expect((await ask({ ...LEANING, model, seed: 1 })).answer).toBe(null);
  blanks = 0;
  expect((await ask({ ...LEANING, model, seed: 1 })).confidence).toBe(0.75);
});

test("a model that is slow to show that it reasons wastes one call, which is counted", async () => {
  const server = await serve(async (body) => {
    if (body.max_tokens > 500) return leaning(body);
    await sleep(5200);
    return completion({ text: "", finish: "length" });
  });
  const { usage } = await ask({ ...LEANING, model: modelAt(server), method: "cape" });
  expect([server.requests.length, usage.calls, usage.outputTokens]).toEqual([9, 9, 18]);
});

test("a reply over the limit is refused", async () => {
  const server = await serve(() => completion("x".repeat(33_000_000)));
  await expect(ask({ ...LEANING, model: modelAt(server), n: 1 })).rejects.toThrow("over the limit of 32 MB");
  expect(server.requests).toHaveLength(1);
});

test("a damaged cache is named, and can be cleared", async () => {
  const [folder, server] = [scratch(), await serve(leaning)];
  write("replies.sqlite", "not a database ".repeat(500), folder);
  const asking = ["ask", LEANING.question, "--labels", "red,blue", "--cache-dir", folder, ...server.flags];
  expect((await cli(asking)).stderr).toMatch(/cache .*replies\.sqlite.* damaged.*cache --clear/);
  expect((await cli(["cache", "--clear", "--cache-dir", folder])).status).toBe(0);
  expect((await cli(asking)).status).toBe(0);
});

test.skipIf(!existsSync("/dev/full"))("a full disk is an error, and the count of rows written is true", async () => {
  const scores = write("scores.csv", "confidence,correct\n0.9,1\n0.2,0\n");
  expect(await cli(["tune", scores, "-o", "/dev/full"])).toMatchObject({
    status: 1,
    stderr: expect.not.stringContaining("Saved"),
  });
  const [folder, server] = [scratch(), await serve(leaning)];
  const rows = write(
    "in.csv",
    `text\n${Array.from({ length: 100 }, (_, row) => `${row} leans red by 0.75`).join("\n")}`,
  );
  const args = [
    process.execPath,
    join(ROOT, "dist/cli/main.js"),
    "score",
    rows,
    "--labels",
    "red,blue",
    "--no-cache",
    "-o",
    "out.csv",
  ];
  const { stderr } = await start(
    "bash",
    ["-c", 'trap "" XFSZ; ulimit -f 2; exec "$@"', "-", ...args, ...server.flags],
    { cwd: folder },
  ).done;
  const lines = read(join(folder, readdirSync(folder)[0])).split("\n");
  expect([lines.at(-1), stderr]).toEqual(["", expect.stringContaining(`The first ${lines.length - 2} rows`)]);
});

test("the proxy frees the place of a request whose upstream, stream or upload stalls", async () => {
  const server = await serve((body, { response }) => {
    if (promptOf(body) !== "stream") return;
    response.writeHead(200, { "content-type": "text/event-stream" }).write('data: {"choices":[]}\n\n');
  });
  const proxy = startCli(["serve", "--port", "0", "--timeout", "0.3", "--max-requests", "1", ...server.flags]);
  onTestFinished(() => proxy.child.kill("SIGKILL"));
  const url = await until(() => /http:\S+/.exec(proxy.output.stderr)?.[0]);
  const post = (content) =>
    fetch(`${url}/chat/completions`, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify({ messages: [{ role: "user", content }] }),
    });
  const hangs = () => until(async () => (await post("hang")).status === 504);
  await hangs();
  expect(await until(async () => /broke off/.exec(await (await post("stream")).text()))).toBeTruthy();
  await hangs();
  await sleep(100);
  const socket = connect(new URL(url).port, "127.0.0.1");
  socket.write(
    "POST /v1/ask HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Type: application/json\r\nContent-Length: 99\r\n\r\n{",
  );
  expect(String((await once(socket, "data"))[0])).toContain("408");
  await hangs();
  expect(proxy.output.stderr.trim().split("\n")).toHaveLength(1);
});
