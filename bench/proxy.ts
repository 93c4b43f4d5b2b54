import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { readingStore } from "../src/traffic/store-reader.js";
import { at, range } from "../src/util/lists.js";
import { recordingCost } from "./recording.js";
import { rounded, scratch, startCli, startUpstream } from "./support.js";

const CLIENTS = 200;
const SECONDS = 60;

/** Without a store and with one, against one upstream. */
export async function run(): Promise<object[]> {
  const upstream = await startUpstream(100);
  return [await underLoad(upstream), await underLoad(upstream, scratch("traffic.db"))];
}

/** 200 clients for a minute, half of them streaming. Each asks for its own word, and must get that word back, rated. */
async function underLoad(upstream: string[], store?: string): Promise<object> {
  const proxy = startCli([
    "serve",
    "--port",
    "0",
    ...upstream,
    "--concurrency",
    "256",
    ...(store ? ["--record", store] : []),
  ]);
  const base = await proxy.printed(/http:\S+/);
  const metric = async (name: string) =>
    Number(new RegExp(`^${name} (\\S+)`, "m").exec(await (await fetch(new URL("/metrics", base))).text())?.[1]);
  const cpuAtStart = await metric("process_cpu_seconds_total");
  const ids: string[] = [];
  let isKilled = false;
  const seen = { errors: 0, crossed: 0, times: [] as number[], memory: [] as number[] };

  async function client(number: number): Promise<void> {
    for (let turn = 0; !isKilled; turn++) {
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
        ids.push(howsure.id);
        if (howsure.error) seen.errors++;
        else if ((message ?? delta).content !== word || howsure.answer !== word || howsure.confidence !== 0.9)
          seen.crossed++;
      } catch {
        if (isKilled) return;
        seen.errors++;
      }
      seen.times.push(Date.now() - started);
    }
  }

  const clients = range(CLIENTS).map(client);
  for (const _ of range(SECONDS / 10)) {
    await sleep(10_000);
    seen.memory.push(Math.round((await metric("process_resident_memory_bytes")) / 2 ** 20));
  }
  const cpu = (await metric("process_cpu_seconds_total")) - cpuAtStart;
  const { errors, crossed, times, memory } = seen;
  const replies = times.length;
  // It is killed in the middle of its work, and every result that a client got must be in the store.
  isKilled = true;
  proxy.child.kill("SIGKILL");
  await Promise.all([...clients, once(proxy.child, "close")]);
  const kept = store && (await readingStore(store, ({ listed, read }) => new Set(listed.map((one) => read(one)?.id))));
  const median = at(
    times.sort((a, b) => a - b),
    times.length >> 1,
  );
  return {
    records: Boolean(store),
    replies,
    errors,
    crossed,
    "median s": rounded(median / 1000, 2),
    "CPU ms a reply": rounded((1000 * cpu) / replies, 2),
    "of that, to record": store ? rounded(await recordingCost(), 2) : "",
    "MB every 10 s": memory.join(" "),
    "lost to kill -9": kept ? ids.filter((id) => !kept.has(id)).length : "",
  };
}
