// Whole reviews of up to 100,000 rows with 77 labels, through the requests that the page makes.
import { readFileSync, writeFileSync } from "node:fs";
import type { Action, View } from "../src/page/view.js";
import { at, range, sum } from "../src/util/lists.js";
import { randomInt, seededRandom } from "../src/util/random.js";
import { rounded, scratch, startCli } from "./support.js";

const LABELS = 77;
/** While there is a ranking to fit, a row takes this long to read: far less than a person needs. */
const READING_MS = 10;

function madeUpRows(count: number) {
  const random = seededRandom("review at scale");
  const words = range(5000).map(() => String.fromCharCode(...range(6).map(() => 97 + randomInt(random, 26))));
  return range(count).map(() => {
    const gold = randomInt(random, LABELS);
    const word = () => at(words, random() < 0.3 ? gold * 10 + randomInt(random, 10) : randomInt(random, words.length));
    const answer = random() < 0.1 ? randomInt(random, LABELS) : gold;
    return { text: range(15).map(word).join(" "), answer: `label_${answer}`, gold: `label_${gold}` };
  });
}

async function reviewOf(count: number): Promise<object> {
  const [rows, input] = [madeUpRows(count), scratch(`${count}.csv`)];
  writeFileSync(input, ["text,answer", ...rows.map(({ text, answer }) => `${text},${answer}`)].join("\n"));
  const { child, printed } = startCli(["review", input, "--max-error", "5%", "-o", scratch(`${count}-final.csv`)]);
  const address = await printed(/http:\S+/);
  const [waits, pauses] = [[], []] as [number[], number[]];
  async function send(action?: Action): Promise<View> {
    const init = action && { method: "POST", body: JSON.stringify(action) };
    return (await (await fetch(address + (action ? "act" : "view"), init)).json()).view;
  }
  for (let view = await send(); !view.outcome; ) {
    if (view.problem) throw new Error(view.problem);
    const { phase, row } = view;
    if (phase === "learn") await new Promise((resolve) => setTimeout(resolve, READING_MS));
    const started = performance.now();
    view = await send(row ? { type: "label", row: row.index, answer: at(rows, row.index).gold } : undefined);
    const ms = performance.now() - started;
    // At this pace, the rows that are left in a round can run out before the next round is planned.
    if (row && view.row && ms < 1000) waits.push(ms);
    else if (!view.outcome) pauses.push(ms);
  }
  const proc = (name: string) => readFileSync(`/proc/${child.pid}/${name}`, "utf8");
  const ticks = proc("stat").split(" ").slice(13, 15).map(Number);
  const ms = (share: number) =>
    rounded(
      at(
        waits.sort((a, b) => a - b),
        Math.floor(share * (waits.length - 1)),
      ),
    );
  return {
    rows: count,
    read: waits.length,
    "next row, median ms": ms(0.5),
    "99%": ms(0.99),
    "waiting for the learner, s": rounded(sum(pauses) / 1000),
    "processor, s": sum(ticks) / 100,
    "peak, MB": rounded(Number(/VmHWM:\s*(\d+)/.exec(proc("status"))?.[1]) / 1024, 0),
  };
}

export async function run(): Promise<object[]> {
  return [await reviewOf(10_000), await reviewOf(100_000)];
}
