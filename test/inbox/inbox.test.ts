import { copyFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { auditProfiles } from "../../src/inbox/audits.js";
import { Inbox } from "../../src/inbox/inbox.js";
import { keptOpen } from "../../src/inbox/labels.js";
import { queueMore } from "../../src/inbox/queue.js";
import { openLabels } from "../../src/node.js";
import { fileToReview } from "../../src/sources/store-snapshot.js";
import { testBound, testInTime } from "../../src/stats/audit.js";
import { setFact } from "../../src/traffic/inbox-queue.js";
import { openForLabels } from "../../src/traffic/label-store.js";
import { noteProfile } from "../../src/traffic/served-profiles.js";
import { StoreWriter } from "../../src/traffic/store-writer.js";
import { mean, range } from "../../src/util/lists.js";
import { seededRandom } from "../../src/util/random.js";
import { openReview } from "../review/support.js";
import { fixture, parseLines, scratch } from "../support/files.js";
import { recordingProxy, stored } from "../support/recording.js";
import { each, howsure, LABELS, numberIn, REFUND, rightReply, shop, shopProxy } from "../support/shop.js";
import { requestIn } from "../support/three-apis.js";

/** The inbox of a store, which draws this share of the exchanges that it has not seen yet. */
async function inboxOf(path, share, team) {
  const database = await openForLabels(path);
  setFact(database, "share", share);
  const inbox = new Inbox(path, database, team);
  onTestFinished(() => {
    inbox.stop();
    database.close();
  });
  function view(name) {
    while (queueMore(database));
    return inbox.view(name);
  }
  async function label(answerOf, most = Infinity) {
    const shown = [];
    for (let { row } = view(); row && shown.length < most; { row } = view()) {
      shown.push(row);
      await inbox.act({ type: "label", row: row.index, answer: answerOf(row) });
    }
    return shown;
  }
  return { inbox, database, view, label };
}

const right = ({ question }) => rightReply(question).text;
const tickets = (rating, from, count) =>
  each(from, count, (number) => rating("chat", requestIn("chat", `Ticket ${number}`)));

test("what is sent to review waits, oldest first, in its own kind's form, and drawn ones look no different", async () => {
  const { rating, store } = await shopProxy(await shop(), "small", { threshold: 0.5 });
  await rating("chat", { ...requestIn("chat", "Ticket 5"), howsure: { choices: LABELS } });
  await rating("chat", { ...requestIn("chat", "Ticket 6"), howsure: { choices: LABELS } });
  await rating("chat", requestIn("chat", "Refund 10", [REFUND]));
  const { view, label } = await inboxOf(store, 0);
  expect(view()).toMatchObject({ left: 2, inbox: { minutes: expect.any(Number) } });
  const call = [{ name: "refund", arguments: { order: 10 } }];
  const [flagged, refund] = await label(({ form }) => (form.kind === "calls" ? call : "shipping"));
  expect([flagged, refund]).toMatchObject([{ question: "Ticket 5", isBlind: true }, { form: { kind: "calls" } }]);
  expect(JSON.stringify([flagged, refund])).not.toMatch(/"confidence"|"decision"/);

  const { database, view: next } = await inboxOf(store, 1);
  await rating("chat", { ...requestIn("chat", "Ticket 7"), howsure: { choices: LABELS } });
  expect(Object.keys(next().row)).toEqual(Object.keys(flagged));
  expect(
    database
      .prepare("SELECT answer FROM labels")
      .all()
      .map(({ answer }) => JSON.parse(answer)),
  ).toEqual(["shipping", call]);
});

test("a review of the store keeps the inbox's labels, and asks only for the other exchanges", async () => {
  const { rating, store } = await shopProxy(await shop(), "small", { threshold: 0.5, choices: LABELS });
  await tickets(rating, 1, 20);
  await (await inboxOf(store, 0)).label(right, 3);
  const opened = await openReview(await fileToReview(store, join(scratch(), "out.jsonl"), {}));
  const shown = await opened.label((_, { row }) => right(row));
  expect(shown).toHaveLength(1);
  const read = parseLines(readFileSync(opened.output, "utf8")).filter((row) => row.howsure_answered_by === "person");
  expect(read.map((row) => [row.question, row.howsure_final_answer]).sort()).toEqual(
    [10, 15, 20, 5].map((number) => [`Ticket ${number}`, LABELS[number % 2]]),
  );
});

test("the application reads each label once, and posts its own, which must fit their kind", async () => {
  const [path, upstream] = [join(scratch(), "traffic.db"), await shop()];
  const kept = keptOpen(path);
  onTestFinished(kept.close);
  const { rating, origin, post } = await recordingProxy(
    upstream,
    { choices: LABELS, threshold: 0.5 },
    { record: path, store: kept },
  );
  const [{ id: hard }, { id: easy }] = [...(await tickets(rating, 5, 1)), ...(await tickets(rating, 6, 1))];
  const get = (route) => fetch(`${origin}/v1/labels${route}`);
  const { inbox, label, view } = await inboxOf(path, 0);
  expect((await get(`/${hard}`)).status).toBe(404);
  const [{ index }] = await label(() => "shipping");
  await inbox.act({ type: "label", row: index, answer: "shipping" });
  const bodies = [{ answer: "sales" }, {}, { answer: "Billing" }, { answer: "billing" }];
  const statuses = [];
  for (const body of bodies) statuses.push((await post(`/labels/${easy}`, body)).status);
  expect([...statuses, (await post("/labels/none", bodies[3])).status, (await get("?after=99")).status]).toEqual([
    400, 400, 200, 200, 404, 400,
  ]);
  const first = await (await get("")).json();
  expect(first.labels).toEqual([
    await (await get(`/${hard}`)).json(),
    { id: easy, answer: "billing", reviewer: "application", time: expect.stringMatching(/Z$/) },
  ]);
  expect(await (await get(`?after=${first.next}`)).json()).toEqual({ labels: [], next: first.next });

  await inbox.act({ type: "undo", row: index });
  expect(view().row.earlier).toBe("shipping");
  await label(() => "billing");
  const labels = openLabels(path);
  onTestFinished(labels.close);
  expect((await labels.after(first.next)).labels).toEqual([await labels.get(hard)]);
  expect(await labels.get(hard)).toMatchObject({ answer: "billing" });
  expect(Object.keys((await (await fetch(`${origin}/openapi.json`)).json()).paths)).toContain("/v1/labels/{id}");
});

test("drawn labels alone make a profile and then audit it, and the others never certify", async () => {
  let isBroken = false;
  const upstream = await shop(({ raw, isVariant }) => {
    if (!isBroken || numberIn(raw) % 3 === 0) return undefined;
    const wrong = rightReply(raw, 1).text;
    return { text: isVariant ? `Answer: ${wrong}\nConfidence: 90%` : wrong };
  });
  const { rating, store } = await shopProxy(upstream, "small", { choices: LABELS, threshold: 0.5 });
  const profile = join(store, "..", "profile.json");
  await tickets(rating, 1, 10);
  const { database, label, view } = await inboxOf(store, 0);
  await label(right);
  await expect(howsure("tune", store, "--max-error", "20%")).rejects.toThrow(/None of these exchanges was drawn/);

  setFact(database, "share", 1);
  await tickets(rating, 11, 60);
  await label(right, 50);
  const { json } = await howsure("tune", store, "--max-error", "20%", "-o", profile, "--json");
  expect(json.profile.guarantee).toMatchObject({ rows: 50, rawThreshold: expect.any(Number) });
  await label(right);

  noteProfile(database, "profile.json", JSON.parse(readFileSync(profile, "utf8")));
  isBroken = true;
  await tickets(rating, 101, 60);
  await label(right);
  await auditProfiles(database);
  expect(view().inbox.audits).toMatchObject([{ profile: "profile.json", verdict: "broken" }]);
  expect(await howsure("audit", store, "--profile", profile, "--json")).toMatchObject({
    status: 1,
    json: { verdict: "broken" },
  });
});

test("an error that doubles after a long good time is caught, and false alarms stay rare however often one looks", () => {
  const bound = { maxError: 0.05, certainty: 0.9 };
  const looks = (isWrong, test) => +range(20).some((look) => test(isWrong.slice(0, 150 * (look + 1))) === "broken");
  const streams = (errorAt) =>
    range(60).map((seed) => ((random) => range(3000).map((row) => random() < errorAt(row)))(seededRandom(seed)));
  const inTime = (some) => testInTime(some, bound);
  const byCounts = (some) => testBound(some.filter(Boolean).length, some.length, bound);
  const changed = streams((row) => (row < 2200 ? 0.04 : 0.08));
  expect(mean(streams(() => 0.05).map((one) => looks(one, inTime)))).toBeLessThanOrEqual(0.1);
  expect(mean(changed.map((one) => looks(one, byCounts)))).toBeLessThan(0.1);
  expect(mean(changed.map((one) => looks(one, inTime)))).toBeGreaterThan(0.2);
  expect(mean(streams((row) => (row < 1500 ? 0.05 : 0.1)).map((one) => looks(one, inTime)))).toBe(1);
});

test("a store of abc4c72 gets an inbox, and keeps every exchange", async () => {
  const path = join(scratch(), "traffic.db");
  copyFileSync(fixture("abc4c72/traffic/traffic.db"), path);
  const before = await stored(path);
  const { label } = await inboxOf(path, 1);
  expect((await label(() => null)).map(({ id }) => id)).toEqual(before.map(({ id }) => id));
  expect(await stored(path)).toHaveLength(before.length);
});

function exchange(id, decision, more) {
  const [asked, result] = [{ question: `${id} ${"x".repeat(4000)}` }, { answer: "a", confidence: 0.5, decision }];
  return {
    version: 1,
    id,
    time: Date.now(),
    route: "/v1/ask",
    model: "m",
    kind: "k",
    asked,
    method: {},
    result,
    ...more,
  };
}

async function writerOf(path, limits) {
  const onUnread = vi.fn();
  const writer = await StoreWriter.open(path, limits, { onUnread, onLoss: expect.fail });
  onTestFinished(() => writer.close());
  return { writer, unread: () => onUnread.mock.calls.reduce((total, [count]) => total + count, 0) };
}

test("a row that was set aside is the last answer, and answers are found by any words, id or note", async () => {
  const path = join(scratch(), "traffic.db");
  const { writer } = await writerOf(path, {});
  for (const id of ["exchange-one", "exchange-two"]) await writer.add(exchange(id, "review"));
  const { inbox, label, view } = await inboxOf(path, 0);
  await label(() => "blue", 1);
  await inbox.act({ type: "label", row: 2, answer: null, note: "Ask Ann" });
  expect(view().recent).toMatchObject([{ row: 2, verdict: "skipped", note: "Ask Ann" }, { row: 1 }]);
  const found = (search) => inbox.answers(search, 10).map(({ row }) => row);
  expect(["blue exchange-one", "ann", "exchange", "red"].map(found)).toEqual([[1], [2], [2, 1], []]);
  await inbox.act({ type: "undo", row: 2 });
  expect(view()).toMatchObject({ row: { index: 2 }, note: "Ask Ann", recent: [{ row: 1 }] });
});

test("after a restart, each page keeps the row that it shows", async () => {
  const path = join(scratch(), "traffic.db");
  const { writer } = await writerOf(path, {});
  for (const row of range(6)) await writer.add(exchange(`e${row}`, "review"));
  const { inbox } = await inboxOf(path, 0, ["ann", "bob"]);
  expect([inbox.view("bob", 6).row.index, inbox.view("ann", 1).row.index]).toEqual([6, 1]);
});

test("a long answer comes as its claims, without the judge's verdicts", async () => {
  const sentences = ["The mill was built in 1700.", "It has two wheels."];
  const upstream = await shop(({ raw }) => ({
    text: raw.includes("wheels") ? "1. supported, P1, 97%\n2. not mentioned, 20%" : sentences.join(" "),
  }));
  const { rating, store } = await shopProxy(upstream, "small");
  const context = "The mill dates from 1700.";
  await rating("chat", { ...requestIn("chat", "What is known?"), howsure: { claims: true, context } });
  const { row } = (await inboxOf(store, 1)).view();
  expect(row).toMatchObject({ form: { kind: "claims" }, context, claims: sentences.map((text) => ({ text })) });
  expect(JSON.stringify(row)).not.toMatch(/"confidence"|"verdict"/);
});

test("a request with wrong settings is read as text, and holds up no other", async () => {
  const { rating, store } = await shopProxy(await shop(), "small");
  for (const howsure of [{ scale: "x" }, { choices: [] }, { choices: LABELS }])
    await rating("chat", { ...requestIn("chat", "Ticket 1"), howsure });
  const rows = await (await inboxOf(store, 1)).label(right);
  expect(rows.map(({ form }) => form.kind)).toEqual(["text", "text", "choice"]);
});

test("the limit on size spares what waits, samples avoid what is left of that span, and a loss is told", async () => {
  const path = join(scratch(), "traffic.db");
  const { writer, unread } = await writerOf(path, { megabytes: 1 });
  const { view } = await inboxOf(path, 0);
  for (const row of range(400)) await writer.add(exchange(`e${row}`, row < 5 ? "review" : "accept"));
  expect([view(), unread()]).toMatchObject([{ left: 5, row: { id: "e0" }, warnings: [] }, 0]);
  const { json } = await howsure("sample", path, "-n", "500", "-o", join(path, "..", "sample.csv"), "--json");
  expect(json.rows).toBe((await stored(path)).length - 5);

  for (const row of range(300)) await writer.add(exchange(`f${row}`, "review"));
  const { left, warnings } = view();
  expect([left + unread(), warnings]).toEqual([305, [expect.stringContaining(`deleted ${unread()} exchanges`)]]);
});

test("a label has its full time, though its exchange has had its own", async () => {
  const [path, DAY] = [join(scratch(), "traffic.db"), 86_400_000];
  const { writer } = await writerOf(path, { days: 10 });
  for (const id of ["read", "unread"]) await writer.add(exchange(id, "review", { time: Date.now() - 9 * DAY }));
  await (await inboxOf(path, 0)).label(({ id }) => (id === "read" ? "b" : null));
  const labels = openLabels(path);
  onTestFinished(labels.close);
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => void vi.useRealTimers());
  vi.advanceTimersByTime(2 * DAY);
  expect([(await writerOf(path, {})).unread(), await stored(path), (await labels.get("read")).answer]).toEqual([
    1,
    [],
    "b",
  ]);
  vi.advanceTimersByTime(9 * DAY);
  await writerOf(path, {});
  expect(await labels.get("read")).toBeUndefined();
});
