import { execFileSync, spawnSync } from "node:child_process";
import { chmodSync, copyFileSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import { expect, onTestFinished, test } from "vitest";
import { attachFile } from "../../src/attachments/attach.js";
import { readLabelled } from "../../src/files/labelled.js";
import { readText } from "../../src/tables/input.js";
import { isStoreFile } from "../../src/traffic/store-file.js";
import { StoreWriter } from "../../src/traffic/store-writer.js";
import { fixture, ROOT, scratch } from "../support/files.js";
import { start, until } from "../support/programs.js";
import { stored } from "../support/recording.js";
import { proxy } from "../support/serve-command.js";
import { each, shop } from "../support/shop.js";
import { requestIn } from "../support/three-apis.js";

const DAY = 86_400_000;
const newPath = () => join(scratch(), "traffic.db");
const filesOf = (path) => readdirSync(dirname(path)).map((name) => join(dirname(path), name));
const idsIn = async (path) => (await stored(path)).map(({ id }) => id);

function exchange(id, question = `Text of ${id}`, time = Date.now()) {
  return { version: 1, id, time, route: "/v1/ask", model: "m", kind: "k", asked: { question }, method: {} };
}

async function open(path, limits = {}) {
  const store = await StoreWriter.open(path, limits, { onLoss: (error) => expect.fail(error.message), onUnread() {} });
  onTestFinished(() => store.close().catch(() => {}));
  return store;
}

test("what is past the limit of age is deleted, and its text leaves every file", async () => {
  const path = newPath();
  const first = await open(path);
  await first.add(exchange("old", undefined, Date.now() - 31 * DAY));
  await first.add(exchange("recent", undefined, Date.now() - 29 * DAY));
  await open(path);
  expect(await idsIn(path)).toEqual(["recent"]);
  await first.close();
  expect(
    filesOf(path)
      .map((file) => readFileSync(file, "latin1"))
      .join(""),
  ).not.toContain("Text of old");
});

test("the limits belong to the store, and only one that is named changes", async () => {
  const path = newPath();
  const [early, first] = [await open(path), await open(path, { days: 365, megabytes: 2 })];
  await first.add(exchange("old", undefined, Date.now() - 100 * DAY));
  await open(path);
  await open(path, { megabytes: 1 });
  expect(await idsIn(path)).toEqual(["old"]);
  await open(path, { days: 99 });
  expect(await idsIn(path)).toEqual([]);
  // A process that was running already follows them too.
  for (let number = 0; number < 20; number++) await early.add(exchange(`e${number}`, "x".repeat(100_000)));
  expect((await idsIn(path)).length).toBeLessThan(8);
});

test.each([
  ["a longer span than the usual one", [100, 50, 0], Infinity],
  ["exchanges that have grown old since", [49.5, 40], 50],
  ["the usual span", [29, 0], 30],
])("a store of version 1 that holds %s loses nothing", async (_, ages, days) => {
  const path = newPath();
  copyFileSync(fixture("traffic-v1.sqlite"), path);
  const database = new DatabaseSync(path);
  onTestFinished(() => database.close());
  database.prepare("DELETE FROM exchanges WHERE seq > ?").run(ages.length);
  for (const [row, age] of ages.entries())
    database.prepare("UPDATE exchanges SET time = ? WHERE seq = ?").run(Date.now() - age * DAY, row + 1);
  await open(path);
  await open(path);
  expect(await idsIn(path)).toHaveLength(ages.length);
  expect(database.prepare("SELECT days, megabytes FROM limits").get()).toEqual({ days, megabytes: 1000 });
});

test("a stored store of version 2 keeps its limits and its exchanges", async () => {
  const path = newPath();
  copyFileSync(fixture("traffic-v2.sqlite"), path);
  await open(path);
  expect(await idsIn(path)).toHaveLength(10);
});

const OTHER_CLIENT = `import sqlite3, sys
client = sqlite3.connect(sys.argv[1])
print(client.execute("SELECT count(*) FROM exchanges").fetchone()[0])
client.close()`;

test.skipIf(spawnSync("python3", ["-c", "import sqlite3"]).status !== 0).each([
  ["readLabelled", readLabelled],
  ["isStoreFile", isStoreFile],
  ["readText", readText],
  ["an attachment", attachFile],
])("%s on a store that is being written keeps its locks", async (_, read) => {
  const [path, link] = [newPath(), newPath()];
  const store = await open(path);
  await store.add(exchange("before"));
  symlinkSync(path, link);
  for (const name of [path, link]) await (async () => read(name))().catch(() => {});
  // A client that finds no lock takes itself for the last one, and deletes the log.
  const count = () => Number(execFileSync("python3", ["-c", OTHER_CLIENT, path]));
  count();
  await store.add(exchange("after"));
  expect(count()).toBe(2);
});

test("the files together stay within the limit of size, and the newest exchanges stay", async () => {
  const path = newPath();
  const store = await open(path, { megabytes: 1 });
  for (let round = 0; round < 30; round++) {
    await each(round * 10, 10, (number) => store.add(exchange(`e${number}`, "x".repeat(9000))));
    expect(filesOf(path).reduce((bytes, file) => bytes + statSync(file).size, 0)).toBeLessThanOrEqual(1e6);
  }
  const ids = await idsIn(path);
  expect(ids.length).toBeGreaterThan(50);
  expect(ids).toEqual(await each(300 - ids.length, ids.length, (number) => `e${number}`));
  await expect(store.add(exchange("huge", "x".repeat(1e6)))).rejects.toThrow("too large");
});

test("another process's lock holds up no reply, and loses no exchange", async () => {
  const path = newPath();
  const store = await open(path);
  const other = new DatabaseSync(path);
  other.exec("BEGIN IMMEDIATE");
  await store.add(exchange("first"));
  await store.add(exchange("second"));
  expect(await idsIn(path)).toEqual([]);
  other.close();
  await store.close();
  expect(await idsIn(path)).toEqual(["first", "second"]);
});

test("an empty file that others could read becomes its owner's alone", async () => {
  const path = newPath();
  writeFileSync(path, "");
  chmodSync(path, 0o644);
  await (await open(path)).add(exchange("first"));
  expect(filesOf(path).map((file) => statSync(file).mode & 0o777)).toEqual([0o600, 0o600, 0o600]);
});

test("another database is refused, and so is a store of a later version", async () => {
  const [cache, later] = [newPath(), newPath()];
  copyFileSync(join(ROOT, "test/fixtures/cache-v1.sqlite"), cache);
  await expect(open(cache)).rejects.toThrow("is not a store");
  await expect(stored(cache)).rejects.toThrow("is not a store");
  await (await open(later)).close();
  const database = new DatabaseSync(later);
  database.exec("PRAGMA user_version = 99");
  database.close();
  await expect(stored(later)).rejects.toThrow("newer howsure");
});

test("kill -9 under load leaves every result that went out in the store", async () => {
  const [upstream, path, ids] = [await shop(), newPath(), []];
  const { post, child, done } = await proxy([...upstream.flags, "--read", "stated", "--record", path]);
  await each(0, 8, async (number) => {
    while (!child.killed) {
      const reply = await post("/chat/completions", requestIn("chat", `Ticket ${number}`))
        .then((one) => one.json())
        .catch(() => undefined);
      if (reply && ids.push(reply.howsure.id) === 30) child.kill("SIGKILL");
    }
  });
  await done;
  expect(await idsIn(path)).toEqual(expect.arrayContaining(ids));
  expect(new DatabaseSync(path).prepare("PRAGMA integrity_check").get().integrity_check).toBe("ok");
});

test("a disk that fills up fails no reply, and what was recorded can be read", async () => {
  const [upstream, path] = [await shop(), newPath()];
  const serve = [
    join(ROOT, "dist/cli/main.js"),
    "serve",
    "--port",
    "0",
    ...upstream.flags,
    "--read",
    "stated",
    "--record",
    path,
  ];
  const { child, output } = start("sh", ["-c", 'ulimit -f 256; exec "$@"', "sh", process.execPath, ...serve]);
  onTestFinished(() => child.kill("SIGKILL"));
  const url = await until(() => /http:\S+/.exec(output.stderr)?.[0]);
  const results = [];
  for (let number = 1; number <= 20; number++) {
    const body = JSON.stringify(requestIn("chat", `Ticket ${number}`));
    const reply = await fetch(`${url}/chat/completions`, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body,
    });
    results.push((await reply.json()).howsure);
  }
  expect(results.every(({ confidence }) => confidence >= 0)).toBe(true);
  const kept = results.filter(({ warnings }) => !warnings.some(({ code }) => code === "not-recorded"));
  expect(kept.length).toBeGreaterThan(0);
  expect(kept.length).toBeLessThan(20);
  expect(await idsIn(path)).toEqual(kept.map(({ id }) => id));
  expect(output.stderr.match(/Can't record/g)).toHaveLength(1);
});
