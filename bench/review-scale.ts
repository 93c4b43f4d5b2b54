// A whole review of 100,000 rows with 77 labels, through the requests that the page makes.
import { readFileSync, writeFileSync } from "node:fs";
import type { Action, View } from "../src/page/view.js";
import { at, groupBy, range } from "../src/util/lists.js";
import { randomInt, seededRandom } from "../src/util/random.js";
import { rounded, scratch, startCli } from "./support.js";

const [ROWS, LABELS] = [100_000, 77];
/** While there is a ranking to fit, a row takes this long to read: far less than a person needs. */
const READING_MS = 10;

function madeUpRows() {
  const random = seededRandom("review at scale");
  const words = range(5000).map(() => String.fromCharCode(...range(6).map(() => 97 + randomInt(random, 26))));
  return range(ROWS).map(() => {
    const gold = randomInt(random, LABELS);
    const word = () => at(words, random() < 0.3 ? gold * 10 + randomInt(random, 10) : randomInt(random, words.length));
    const answer = random() < 0.1 ? randomInt(random, LABELS) : gold;
    return { text: range(15).map(word).join(" "), answer: `label_${answer}`, gold: `label_${gold}` };
  });
}

export async function run(): Promise<object[]> {
  const [rows, input] = [madeUpRows(), scratch("large.csv")];
  writeFileSync(input, ["text,answer", ...rows.map(({ text, answer }) => `${text},${answer}`)].join("\n"));
  const { child, printed } = startCli(["review", input, "--max-error", "5%", "-o", scratch("final.csv")]);
  const address = await printed(/http:\S+/);
  async function send(action?: Action): Promise<View> {
    const init = action && { method: "POST", body: JSON.stringify(action) };
    const { view } = await (await fetch(address + (action ? "act" : "view"), init)).json();
    return view.row || view.outcome || view.problem ? view : send();
  }
  const waits: { phase: string; ms: number }[] = [];
  for (let view = await send(); view.row; ) {
    const { phase, row } = view;
    if (phase === "learn") await new Promise((resolve) => setTimeout(resolve, READING_MS));
    const started = performance.now();
    view = await send({ type: "label", row: row.index, answer: at(rows, row.index).gold });
    if (view.row) waits.push({ phase, ms: performance.now() - started });
  }
  const peak = Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, "utf8"))?.[1]) / 1024;
  return [...groupBy(waits, ({ phase }) => phase)].map(([phase, own]) => {
    const sorted = own.map(({ ms }) => ms).sort((a, b) => a - b);
    const ms = (share: number) => rounded(at(sorted, Math.floor(share * (sorted.length - 1))));
    return {
      phase,
      rows: own.length,
      "median, ms": ms(0.5),
      "99%": ms(0.99),
      most: ms(1),
      "peak, MB": rounded(peak, 0),
    };
  });
}
