import { copyFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import { expect, test } from "vitest";
import { toMoment } from "../../src/records/selection.js";
import { openFile } from "../../src/review/file/open.js";
import { fileToReview } from "../../src/sources/store-snapshot.js";
import { fixture, scratch, write } from "../support/files.js";
import { each, edit, howsure, LABELS, REFUND, readCsv, rightLabel, shop, shopProxy } from "../support/shop.js";
import { requestIn } from "../support/three-apis.js";

async function service() {
  const { rating, store } = await shopProxy(await shop(), "small", { choices: LABELS });
  const send = (from, count) => each(from, count, (number) => rating("chat", requestIn("chat", `Ticket ${number}`)));
  return { rating, send, store, sample: join(dirname(store), "sample.csv") };
}

const idsIn = (path) => readCsv(path).map(({ id }) => id);

test("a sample grows within its own span and keeps its labels, though the store gains and loses exchanges", async () => {
  const { send, store, sample } = await service();
  const early = (await send(1, 12)).map(({ id }) => id);
  await howsure("sample", store, "-n", "4", "-o", sample);
  expect(statSync(sample).mode & 0o777).toBe(0o600);
  const first = idsIn(sample);
  edit(sample, rightLabel);
  await send(101, 6);
  new DatabaseSync(store).prepare("DELETE FROM exchanges WHERE id = ?").run(first[0]);
  const { json } = await howsure("sample", store, "-n", "50", "-o", sample, "--json");
  expect(json).toMatchObject({ rows: 12, from: 12, keptLabels: 4 });
  expect(idsIn(sample).slice(0, 4)).toEqual(first);
  expect(idsIn(sample).toSorted()).toEqual(early.toSorted());
  expect(readCsv(sample).map(({ expected }) => expected !== "")).toEqual(early.map((_, index) => index < 4));
  await expect(howsure("sample", store, "-n", "4", "--since", "1d", "-o", sample)).rejects.toThrow("would be lost");
});

test("sample says which dates it drew from, which may be fewer than were asked for", async () => {
  const { send, store, sample } = await service();
  await send(1, 3);
  const [database, now] = [new DatabaseSync(store), Date.now()];
  database.prepare("UPDATE exchanges SET time = ? - (4 - seq) * 3600000").run(now);
  database.exec("DELETE FROM exchanges WHERE seq = 1");
  const [first, last] = [2, 1].map((hours) => new Date(now - hours * 3_600_000).toISOString());
  const draw = ["sample", store, "-n", "1", "--since", "7d", "-o", sample];
  expect((await howsure(...draw, "--json")).json.dates).toEqual({ first, last });
  expect((await howsure(...draw)).stdout).toContain(`${first} to ${last}`);
});

test("a deleted row stops tune, and sample puts it back", async () => {
  const { send, store, sample } = await service();
  await send(1, 6);
  await howsure("sample", store, "-n", "6", "-o", sample);
  const drawn = idsIn(sample);
  edit(sample, (row, index) => (index === 2 ? null : rightLabel(row)));
  await expect(howsure("tune", sample)).rejects.toThrow("1 row is missing");
  await howsure("sample", store, "-n", "6", "-o", sample);
  expect(idsIn(sample)).toEqual(drawn);
});

test("a service's own labels fill in the rows that were drawn, and no others certify", async () => {
  const { send, store, sample } = await service();
  const results = await send(1, 20);
  const lines = results.map(({ id }, index) => `${id},${LABELS[(index + 1) % 2]}`);
  const own = write("own.csv", ["id,expected", ...lines].join("\n"));
  await expect(howsure("tune", store)).rejects.toThrow("holds no labels");
  await expect(howsure("tune", store, "--join", own)).rejects.toThrow("was drawn at random");
  expect((await howsure("sample", store, "-n", "8", "--join", own, "-o", sample, "--json")).json.joined).toBe(8);
  const { json } = await howsure("tune", store, "--join", sample, "--join", own, "--max-error", "50%", "--json");
  expect(json.profile.guarantee.rows).toBe(8);
  expect(json.warnings.map(({ code }) => code)).toEqual(["undrawn-rows"]);
  expect(json.profile.tunedOn.split(" ")).toHaveLength(20);
  // Without its trace, nothing shows that a row was drawn.
  edit(sample, () => ({ howsure_trace: "" }));
  await expect(howsure("tune", sample)).rejects.toThrow("was drawn at random");
});

test("a span of time chooses among the exchanges of a store, and of a sample", async () => {
  const { send, store, sample } = await service();
  await send(1, 5);
  await new Promise((resolve) => setTimeout(resolve, 5));
  const between = new Date().toISOString();
  await send(11, 3);
  expect((await howsure("sample", store, "-n", "9", "--until", between, "-o", sample, "--json")).json.rows).toBe(5);
  await expect(howsure("sample", store, "-n", "9", "--until", "2020-01-01", "-o", sample)).rejects.toThrow(
    "no exchange in that span",
  );
  await howsure("sample", store, "-n", "9", "-o", sample);
  edit(sample, rightLabel);
  const { json } = await howsure("tune", sample, "--since", between, "--max-error", "50%", "--json");
  expect(json.profile.guarantee.rows).toBe(3);
});

test("an exchange that is longer than a cell survives a workbook", async () => {
  const { rating, store } = await service();
  const noise = Array.from({ length: 2500 }, () => crypto.randomUUID()).join(" ");
  await each(1, 2, (number) => rating("chat", requestIn("chat", `Ticket ${number} ${noise}`)));
  const [sample, own] = [join(dirname(store), "sample.xlsx"), join(dirname(store), "own.csv")];
  await howsure("sample", store, "-n", "2", "-o", own);
  edit(own, (row) => ({ ...rightLabel(row), howsure_exchange: "" }));
  await howsure("sample", store, "-n", "2", "-o", sample, "--join", own);
  expect((await howsure("tune", sample, "--json")).json.metrics.accuracy).toBe(1);
});

test("a store and a sample of the first version are still read", async () => {
  const [store, sample] = ["traffic-v1.sqlite", "sample.csv"].map((name) => join(scratch(), name));
  copyFileSync(fixture("traffic-v1.sqlite"), store);
  await howsure("sample", store, "-n", "10", "-o", sample);
  edit(sample, rightLabel);
  for (const file of [sample, fixture("traffic-sample-v1.csv")])
    expect((await howsure("tune", file, "--max-error", "60%", "--json")).json).toMatchObject({
      coverage: 1,
      metrics: { accuracy: 0.8, auroc: 1 },
    });
});

test("a review shows the system prompt and the tool that was called, and takes any other reply", async () => {
  const { rating, store } = await shopProxy(await shop(), "small");
  const request = requestIn("chat", "Refund 1", [REFUND]);
  await rating("chat", { ...request, messages: [{ role: "system", content: "Be fair." }, request.messages.at(-1)] });
  const sample = join(dirname(store), "sample.csv");
  await howsure("sample", store, "-n", "1", "-o", sample);
  expect(await openFile(sample, { hasGoal: false })).toMatchObject({
    items: [
      {
        turns: [
          { role: "system", content: "Be fair." },
          { role: "user", content: "Refund 1" },
        ],
        question: "Refund 1",
        form: { kind: "calls", tools: [{ name: "refund" }] },
        answer: [{ name: "refund", arguments: { order: 1 } }],
      },
    ],
  });
});

test("a review keeps to the exchanges that it began with, and its output certifies nothing", async () => {
  const { send, store, sample: output } = await service();
  await send(1, 6);
  const copy = await fileToReview(store, output, {});
  const { items, form } = await openFile(copy, { hasGoal: true });
  expect(items.map(({ question }) => question).sort()).toEqual([1, 2, 3, 4, 5, 6].map((number) => `Ticket ${number}`));
  expect(form).toMatchObject({ kind: "choice", choices: LABELS.map((label) => ({ label })) });
  expect(statSync(copy).mode & 0o777).toBe(0o600);
  writeFileSync(`${copy}.review`, "");
  await send(11, 2);
  expect((await openFile(await fileToReview(store, output, {}), { hasGoal: true })).items).toHaveLength(6);
  await expect(howsure("tune", copy)).rejects.toThrow("give their store");
});

test("a time without a zone is in UTC, and a day that doesn't exist is refused", () => {
  expect(["1970-01-02", "1970-01-01T01:00", "1970-01-01T03:00+01:00"].map((text) => toMoment(text).time)).toEqual([
    86_400_000, 3_600_000, 7_200_000,
  ]);
  for (const text of ["2026-02-30", "2026-13-01", "yesterday", "7"])
    expect(() => toMoment(text)).toThrow("Give an age");
});
