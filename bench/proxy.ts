import { setTimeout as sleep } from "node:timers/promises";
import { at, range } from "../src/core/lists.js";
import { rounded, startCli, startUpstream } from "./support.js";

const CLIENTS = 200;
const SECONDS = 60;

/** 200 clients for a minute, half of them streaming. Each asks for its own word, and must get that word back, rated. */
export async function run(): Promise<object[]> {
  const proxy = startCli(["serve", "--port", "0", ...(await startUpstream(100)), "--concurrency", "256"]);
  const base = await proxy.printed(/http:\S+/);
  const end = Date.now() + SECONDS * 1000;
  const seen = { errors: 0, crossed: 0, times: [] as number[], memory: [] as number[] };

  async function client(number: number): Promise<void> {
    for (let turn = 0; Date.now() < end; turn++) {
      const [word, stream, started] = [`word${number}x${turn}`, number % 2 === 1, Date.now()];
      try {
        const body = JSON.stringify({ messages: [{ role: "user", content: `Say ${word}` }], stream });
        const text = await (
          await fetch(`${base}/chat/completions`, {
            method: "POST",
            headers: { "content-type": "application/json" },
            body,
          })
        ).text();
        const parts = (stream ? text.split("data: ").slice(1, -1) : [text]).map((part) => JSON.parse(part));
        const [{ message, delta }, { howsure }] = [parts[0].choices[0], parts.at(-1)];
        if (howsure.error) seen.errors++;
        else if ((message ?? delta).content !== word || howsure.answer !== word || howsure.confidence !== 0.9)
          seen.crossed++;
      } catch {
        seen.errors++;
      }
      seen.times.push(Date.now() - started);
    }
  }

  async function watchMemory(): Promise<void> {
    for (const _ of range(SECONDS / 10)) {
      await sleep(10_000);
      const metrics = await (await fetch(new URL("/metrics", base))).text();
      seen.memory.push(Math.round(Number(/^process_resident_memory_bytes (\d+)/m.exec(metrics)?.[1]) / 2 ** 20));
    }
  }

  await Promise.all([...range(CLIENTS).map(client), watchMemory()]);
  const { errors, crossed, times, memory } = seen;
  const median = at(
    times.sort((a, b) => a - b),
    times.length >> 1,
  );
  return [
    {
      replies: times.length,
      errors,
      crossed,
      "median s": rounded(median / 1000, 2),
      "MB every 10 s": memory.join(" "),
    },
  ];
}
