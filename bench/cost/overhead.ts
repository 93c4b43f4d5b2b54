import { spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import * as library from "../../src/index.js";
import * as node from "../../src/node.js";
import { at, range } from "../../src/util/lists.js";
import { CLI, rounded, scratch, startUpstream, timeCli } from "../support.js";
import { ratio } from "./trial.js";

const AT_ONCE = 64;
const ROWS = 3200;
const NUMBER_ROWS = 1400;
const TURNS = 3;
const CHOICES = ["red", "green", "blue", "grey"];
const questionOf = (row: number) => `Ticket ${row}. Say red. ${"Some more words of a message. ".repeat(8)}`;

type Library = typeof library & typeof node;

/**
 * `score` with auto and the cache on, against a loop that only sends as many requests and parses the replies. A built
 * clone of another commit takes its turns beside them.
 */
export async function callsPerSecond(clone?: string): Promise<object[]> {
  const baseURL = at(await startUpstream(100), 3);
  const load = (name: string) => import(pathToFileURL(resolve(clone ?? "", "dist", name)).href);
  const other = clone && { ...(await load("index.js")), ...(await load("node.js")) };
  const clients = Object.entries<() => Promise<number>>({
    "a bare fetch loop": () => bareLoop(baseURL),
    score: () => scoreRows(baseURL, { ...library, ...node }),
    ...(other && { "score, in the other clone": () => scoreRows(baseURL, other) }),
  });
  const rates = clients.map((): number[] => []);
  for (const _ of range(TURNS))
    for (const [index, [, run]] of clients.entries()) at(rates, index).push(await rateOf(run));
  const medians = rates.map(median);
  return clients.map(([client], index) => ({
    client,
    "calls a second": rounded(at(medians, index)),
    share: ratio(at(medians, index), at(medians, 0)),
  }));
}

const median = (all: number[]) =>
  at(
    all.toSorted((a, b) => a - b),
    all.length >> 1,
  );

async function rateOf(makeCalls: () => Promise<number>): Promise<number> {
  const started = performance.now();
  return (await makeCalls()) / ((performance.now() - started) / 1000);
}

async function bareLoop(baseURL: string, rows = ROWS): Promise<number> {
  const { messages } = at((await library.variants({ question: questionOf(0), choices: CHOICES })).variants, 0);
  let sent = 0;
  await Promise.all(
    range(AT_ONCE).map(async () => {
      while (sent < rows * CHOICES.length) {
        sent++;
        const body = JSON.stringify({ model: "scripted", messages });
        await (await fetch(`${baseURL}/chat/completions`, { method: "POST", body })).json();
      }
    }),
  );
  return sent;
}

async function scoreRows(baseURL: string, { openaiCompatible, openCache, score, withCache }: Library): Promise<number> {
  const hosted = openaiCompatible({ model: "scripted", baseURL, concurrency: AT_ONCE });
  const model = withCache(hosted, await openCache(scratch(`cache-${randomUUID()}`)));
  let calls = 0;
  for await (const row of score(range(ROWS).map(questionOf), { model, choices: CHOICES })) {
    if ("error" in row) throw row.error;
    calls += row.result.usage.calls;
  }
  return calls;
}

/**
 * The command on a method that edits words and reads numbers, where the work for each call is greatest. Its rate counts
 * the start of the process. CPU time tells builds apart even on a busy machine.
 */
export async function editedNumbers(clone?: string): Promise<object[]> {
  const flags = await startUpstream(100);
  const file = scratch("numbers.jsonl");
  const question = (row: number) => `Say ${row}. ${"The farmer sells some more of the eggs at the market. ".repeat(5)}`;
  writeFileSync(
    file,
    range(NUMBER_ROWS)
      .map((row) => `${JSON.stringify({ question: question(row) })}\n`)
      .join(""),
  );
  const method = [
    "--method",
    "delete",
    "--type",
    "number",
    "-n",
    String(CHOICES.length),
    "--concurrency",
    String(AT_ONCE),
  ];
  const scoring = (cli: string) => async () => {
    const kept = ["--cache-dir", scratch(randomUUID()), "-o", scratch(`${randomUUID()}.jsonl`)];
    return timeCli(["score", file, ...flags, ...method, ...kept], cli);
  };
  const clients = Object.entries<() => Promise<{ seconds: number; cpuSeconds: number }>>({
    "a bare fetch loop": async () => {
      const [started, before] = [performance.now(), process.cpuUsage()];
      await bareLoop(at(flags, 3), NUMBER_ROWS);
      const { user, system } = process.cpuUsage(before);
      return { seconds: (performance.now() - started) / 1000, cpuSeconds: (user + system) / 1e6 };
    },
    score: scoring(CLI),
    ...(clone && { "score, in the other clone": scoring(resolve(clone, "dist/cli/main.js")) }),
  });
  const turns = clients.map((): { seconds: number; cpuSeconds: number }[] => []);
  for (const _ of range(TURNS)) for (const [index, [, run]] of clients.entries()) at(turns, index).push(await run());
  const middle = (index: number, field: "seconds" | "cpuSeconds") =>
    median(at(turns, index).map((turn) => turn[field]));
  return clients.map(([client], index) => ({
    client,
    "calls a second": rounded((NUMBER_ROWS * CHOICES.length) / middle(index, "seconds")),
    share: ratio(middle(0, "seconds"), middle(index, "seconds")),
    "CPU ms a row": rounded((1000 * middle(index, "cpuSeconds")) / NUMBER_ROWS, 2),
  }));
}

export async function startUp(): Promise<object[]> {
  const timeOf = (args: string[]) => {
    const started = performance.now();
    // With no environment: a variable such as NODE_EXTRA_CA_CERTS slows both sides, which flatters the ratio.
    if (spawnSync(process.execPath, args, { env: {} }).status !== 0) throw new Error(`node ${args.join(" ")} failed.`);
    return performance.now() - started;
  };
  const turns = range(31).map(() => ({ bare: timeOf(["-e", "0"]), help: timeOf([CLI, "--help"]) }));
  const middle = (side: "bare" | "help") => median(turns.map((turn) => turn[side]));
  return [
    { command: "node -e 0", "median ms": rounded(middle("bare")) },
    { command: "howsure --help", "median ms": rounded(middle("help")), times: ratio(middle("help"), middle("bare")) },
  ];
}
