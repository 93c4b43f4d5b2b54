// The inbox of a store with a million exchanges, and how soon its audit sees a change.
import { randomUUID } from "node:crypto";
import { Inbox } from "../src/inbox/inbox.js";
import { openLabels } from "../src/inbox/labels.js";
import { queueMore } from "../src/inbox/queue.js";
import { testInTime } from "../src/stats/audit.js";
import { inTransaction } from "../src/traffic/inbox-queue.js";
import { openForLabels } from "../src/traffic/label-store.js";
import { at, mean, range } from "../src/util/lists.js";
import { seededRandom } from "../src/util/random.js";
import { rounded, scratch } from "./support.js";

const [EXCHANGES, LABELS] = [1_000_000, 1000];

async function timed(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

export async function speed(): Promise<object[]> {
  const path = scratch("traffic.db");
  const database = await openForLabels(path);
  const add = database.prepare("INSERT INTO exchanges (time, id, kind, record) VALUES (?, ?, 'k', ?)");
  const ids = range(EXCHANGES).map(() => randomUUID());
  inTransaction(database, () => {
    for (const [row, id] of ids.entries()) {
      const asked = { question: `Ticket ${row}: ${"some words ".repeat(40)}`, choices: ["a", "b"] };
      const result = { answer: "a", confidence: 0.5, decision: row % 5 === 0 ? "review" : "accept" };
      const recorded = { version: 1, id, time: Date.now(), route: "/v1/ask", model: "m", kind: "k", method: {} };
      add.run(recorded.time, id, JSON.stringify({ ...recorded, asked, result }));
    }
  });
  const [labels, times] = [openLabels(path), {} as Record<string, number[]>];
  const opening = performance.now();
  const inbox = new Inbox(path, database);
  inbox.view();
  times["the first row"] = [performance.now() - opening];
  const queueAll = () => {
    while (queueMore(database));
  };
  times["queueing all the rest, once"] = [await timed(queueAll)];
  const next = async () => {
    await inbox.act({ type: "label", row: inbox.view().row?.index ?? 0, answer: "b" });
    inbox.view();
  };
  const each = async (count: number, work: (index: number) => unknown) => {
    const all = [];
    for (const index of range(count)) all.push(await timed(() => work(index)));
    return all;
  };
  times["a label and the next row"] = await each(LABELS, next);
  times["opening the feed"] = [await timed(() => labels.after())];
  times["a page of 500 labels"] = await each(100, (index) => labels.after(String(index)));
  times["posting a label, 30,000 exchanges back"] = await each(20, (index) =>
    labels.add(at(ids, EXCHANGES - 30_000 - index), "b"),
  );
  inbox.stop();
  return Object.entries(times).map(([step, all]) => {
    const sorted = all.toSorted((a, b) => a - b);
    return {
      step,
      "median, ms": rounded(at(sorted, sorted.length >> 1)),
      most: rounded(at(sorted, sorted.length - 1)),
    };
  });
}

const [RUNS, BEFORE, AFTER, EVERY] = [1000, 500, 1500, 10];

/** Labels of drawn, accepted exchanges come one by one, and the verdict on a bound of 5% is looked at after every ten. */
export async function alarms(): Promise<object[]> {
  const bound = { maxError: 0.05, certainty: 0.9 };
  return [
    [0.05, 0.05],
    [0.03, 0.03],
    [0.05, 0.1],
    [0.04, 0.08],
    [0.03, 0.06],
  ].map(([before = 0, after = 0]) => {
    const found = range(RUNS).flatMap((seed) => {
      const random = seededRandom("alarms", seed);
      const isWrong = range(BEFORE + AFTER).map((row) => random() < (row < BEFORE ? before : after));
      const looks = range((BEFORE + AFTER) / EVERY).map((look) => EVERY * (look + 1));
      return looks.find((rows) => testInTime(isWrong.slice(0, rows), bound) === "broken") ?? [];
    });
    const delays = found.filter((rows) => rows > BEFORE).map((rows) => rows - BEFORE);
    return {
      "error, %": `${100 * before}, then ${100 * after}`,
      "called broken, %": rounded((100 * found.length) / RUNS),
      "labels after the change": after > before ? Math.round(mean(delays)) : "",
    };
  });
}
