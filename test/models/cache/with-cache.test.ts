import { copyFileSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import { afterEach, expect, test, vi } from "vitest";
import { ask } from "../../../src/index.js";
import { openCache, withCache } from "../../../src/node.js";
import { fixture, scratch } from "../../support/files.js";
import { codes, GAS, replying, scripted, topTokens } from "../../support/models.js";
import { cli } from "../../support/programs.js";

afterEach(() => vi.useRealTimers());

const vote = (model, cache, more = {}) => ask({ ...GAS, model: withCache(model, cache), method: "sampling", ...more });

test("five samples of one prompt are five calls and five entries", async () => {
  const [cache, model] = [await openCache(scratch()), replying("B", "B", "A", "B", "C")];
  const [first, second] = [await vote(model, cache), await vote(model, cache)];
  expect([first.confidence, second.confidence]).toEqual([0.6, 0.6]);
  expect([first.usage, second.usage]).toMatchObject([
    { calls: 5, cachedCalls: 0 },
    { calls: 0, cachedCalls: 5, inputTokens: 0 },
  ]);
  expect(cache.summary().models).toMatchObject([{ model: "scripted", entries: 5 }]);
});

test("the key covers the model, the seed and every setting, and a larger n pays only for the rest", async () => {
  const cache = await openCache(scratch());
  const calls = async (more, id = "scripted") =>
    (
      await vote(
        scripted(() => "B", { id }),
        cache,
        more,
      )
    ).usage.calls;
  await calls({});
  const changed = [
    await calls({}, "other"),
    await calls({ seed: 1 }),
    await calls({ system: "Hi" }),
    await calls({ method: { name: "sampling", temperature: 1 } }),
    await calls({ method: { name: "sampling", maxTokens: 9 } }),
  ];
  expect(changed).toEqual([5, 5, 5, 5, 5]);
  expect(await calls({ n: 7 })).toBe(2);
});

test("equal questions at the same time are paid for once, and a failure is not kept", async () => {
  let fails = true;
  const model = scripted(() => (fails ? Promise.reject(new Error("down")) : "B"));
  const cached = withCache(model, await openCache(scratch()));
  await expect(ask({ ...GAS, model: cached, method: "sampling" })).rejects.toThrow("down");
  fails = false;
  const results = await Promise.all([1, 2, 3].map(() => ask({ ...GAS, model: cached, method: "sampling" })));
  expect(results.map(({ usage }) => usage.calls)).toEqual([5, 0, 0]);
});

test("it holds no prompt, only its owner can read it, and clearing removes the replies' text", async () => {
  const folder = scratch();
  const cache = await openCache(folder);
  await vote(
    scripted(() => "Secretly, it is so.\nAnswer: B"),
    cache,
  );
  const contents = () =>
    readdirSync(folder)
      .map((name) => readFileSync(join(folder, name), "latin1"))
      .join();
  expect(contents()).toContain("Secretly");
  expect(contents()).not.toContain("plants");
  for (const name of readdirSync(folder)) expect(statSync(join(folder, name)).mode & 0o077).toBe(0);
  expect(cache.clear()).toBe(5);
  expect(contents()).not.toContain("Secretly");
});

test("it warns when a name starts to mean another model", async () => {
  const cache = await openCache(scratch());
  const served = (servedBy) => scripted(() => ({ text: "B", servedBy }));
  expect(codes(await vote(served("v1"), cache))).toEqual([]);
  expect((await vote(served("v2"), cache, { seed: 1 })).warnings).toEqual([
    { code: "model-changed", message: expect.stringContaining("was v1 and is now v2") },
  ]);
  expect(codes(await vote(served("v2"), cache, { n: 6 }))).toEqual(["model-changed", "mixed-models"]);
});

test("the command shows it, and clears it by age or whole", async () => {
  const folder = scratch();
  const cache = await openCache(folder);
  vi.useFakeTimers({ now: Date.now() - 10 * 86_400_000, toFake: ["Date"] });
  await vote(
    scripted(() => "B"),
    cache,
  );
  vi.useRealTimers();
  await vote(
    scripted(() => "B"),
    cache,
    { n: 7 },
  );
  const run = async (...flags) => (await cli(["cache", "--cache-dir", folder, ...flags])).stdout;
  expect(await run()).toMatch(/7 replies[\s\S]*scripted/);
  expect(JSON.parse(await run("--clear", "--older-than", "9d", "--json"))).toMatchObject({ removed: 5, entries: 2 });
  expect(await run("--clear")).toMatch(/Removed 2 replies.*\n.*0 replies/);
});

test("a cache of format 1 opens and answers, and a newer one is refused", async () => {
  const folder = scratch();
  copyFileSync(fixture("cache-v1.sqlite"), join(folder, "replies.sqlite"));
  const request = { messages: [{ role: "user", content: "Stored?" }], temperature: 1, maxTokens: 4, sample: 0 };
  const model = withCache(
    scripted(() => "No"),
    await openCache(folder),
  );
  expect(await model.generate([request])).toMatchObject([{ text: "Yes", servedBy: "v1", cached: true }]);
  new DatabaseSync(join(folder, "replies.sqlite")).exec("PRAGMA user_version = 2");
  await expect(openCache(folder)).rejects.toThrow(/newer howsure/);
});

test("a reply that can't be stored is an error, and the cache takes later ones", async () => {
  const folder = scratch();
  const [cache, other] = [await openCache(folder), new DatabaseSync(join(folder, "replies.sqlite"))];
  other.exec("CREATE TRIGGER full BEFORE INSERT ON replies BEGIN SELECT RAISE(FAIL, 'disk is full'); END");
  const model = scripted(() => "B");
  await expect(vote(model, cache)).rejects.toThrow(/Can't write to the cache .*replies.sqlite \(disk is full\)/);
  other.exec("DROP TRIGGER full");
  await vote(model, cache);
  expect(other.prepare("SELECT count(*) AS replies FROM replies").get().replies).toBe(5);
});

test("a chance of zero is the same from the cache, and a function can't be cached", async () => {
  const cache = await openCache(scratch());
  const reply = topTokens([
    ["B", 0.9],
    ["A", 0.1],
    ["C", 0],
  ]);
  for (const cachedCalls of [0, 1]) {
    const result = await vote(
      scripted(() => reply),
      cache,
      { method: "single" },
    );
    expect(result).toMatchObject({ answer: "Carbon dioxide", confidence: 0.9, usage: { cachedCalls } });
  }
  expect(() => withCache(() => "B", cache)).toThrow(/an id/);
});
