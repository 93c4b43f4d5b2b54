import { ask } from "../src/index.js";
import { at, range } from "../src/util/lists.js";
import { seededRandom, shuffled } from "../src/util/random.js";
import { rounded } from "./support.js";

const item = {
  type: "object",
  properties: { name: { type: "string" }, unit: { type: "string" }, price: { type: "number" } },
};
const schema = { type: "object", properties: { items: { type: "array", items: item } } };

/** Pools five replies that list the same items in their own orders, each with a tenth of the prices changed. */
async function timeOf(length: number, turn: number): Promise<number> {
  const replies = range(5).map((sample) => {
    const random = seededRandom(turn, sample);
    const items = range(length).map((index) => ({
      name: `Part ${turn}-${index}`,
      unit: "box",
      price: random() < 0.1 ? random() : index,
    }));
    return JSON.stringify({ items: shuffled(random, items) });
  });
  const started = performance.now();
  await ask({ question: "List the items.", schema, model: ({ sample }) => at(replies, sample), method: "sampling" });
  return performance.now() - started;
}

export async function run(): Promise<object[]> {
  const medians: number[] = [];
  for (const length of [100, 1000]) {
    const times: number[] = [];
    for (const turn of range(21)) times.push(await timeOf(length, turn));
    medians.push(
      at(
        times.sort((a, b) => a - b),
        10,
      ),
    );
  }
  return medians.map((ms, index) => ({
    items: 100 * 10 ** index,
    "median ms": rounded(ms),
    times: rounded(ms / at(medians, 0)),
  }));
}
