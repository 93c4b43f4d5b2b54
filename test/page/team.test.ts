import { request } from "node:http";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { servePage } from "../../src/page/server.js";
import { range } from "../../src/util/lists.js";
import { jsonLines, openReview, tickets } from "../review/support.js";
import { parseLines, read } from "../support/files.js";
import { startCli, until } from "../support/programs.js";

const rows = tickets(300);

async function team(options = { maxError: 0.05 }, some = rows) {
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => void vi.useRealTimers());
  const opened = await openReview(jsonLines(some), { ...options, reviewers: ["ann", "bob", "cy"] });
  const { session } = opened;
  const view = (name) => session.ready().then(() => session.view(name));
  const rowOf = async (name) => (await view(name)).row?.index;
  const give = (name, row, answer = rows[row].gold) => session.act({ type: "label", row, answer }, name);
  return { ...opened, view, rowOf, give, wait: (seconds) => vi.advanceTimersByTime(1000 * seconds) };
}

test("each has a row of their own, which goes back to the others when they stop or are gone", async () => {
  const { session, view, rowOf, give, wait } = await team();
  const [ann, bob, cy] = [await rowOf("ann"), await rowOf("bob"), await rowOf("cy")];
  expect(new Set([ann, bob, cy, await rowOf("ann")]).size).toBe(3);
  await session.act({ type: "stop" }, "ann");
  expect([await view("ann"), await view("bob")]).toMatchObject([{ isStopped: true }, { others: ["cy"] }]);
  await give("bob", bob);
  expect(await rowOf("bob")).toBe(ann);
  wait(61);
  await give("bob", ann);
  expect([await rowOf("bob"), await rowOf("cy")]).toEqual([cy, expect.toSatisfy((row) => row !== cy)]);
  await give("bob", cy);
  await expect(give("cy", cy)).rejects.toThrow("bob answered that row first");
});

test("nobody waits long for the last row, and a row that is taken back is for who took it", async () => {
  const { session, view, rowOf, give, wait } = await team({ maxError: 0 }, rows.slice(0, 1));
  expect([await rowOf("ann"), await view("bob")]).toMatchObject([0, { isWaiting: true }]);
  wait(11);
  expect(await rowOf("bob")).toBe(0);
  await give("bob", 0);
  expect((await view("ann")).outcome.reviewers).toEqual(["bob"]);
  await session.act({ type: "undo", row: 0 }, "bob");
  expect([await view("ann"), await rowOf("bob")]).toMatchObject([{ isWaiting: true, isStale: true }, 0]);
});

test("an answer that is sent twice counts once, also when its row is asked again", async () => {
  const { session, view, store } = await team();
  const { row, turn } = await view("ann");
  const send = () => session.act({ type: "label", row: row.index, answer: "billing", turn }, "ann");
  await send();
  await send();
  await session.act({ type: "undo", row: row.index }, "ann");
  await expect(send()).rejects.toThrow("not saved");
  expect(store.entries.filter(({ type }) => type === "label")).toHaveLength(1);
});

test("with a host, the page works under a proxy's name, and still only with a token and from itself", async () => {
  const { session } = await openReview(jsonLines(rows), { maxError: 0.05 });
  const { addresses, close } = await servePage(session, { host: "127.0.0.1", reviewers: ["ann", "bob"] });
  onTestFinished(close);
  const ask = (url, headers) =>
    new Promise((resolve) => request(url, { headers }, (one) => resolve(one.resume())).end());
  const [address, origin] = [`${addresses[1]}view`, "https://review.example.test"];
  const replies = await Promise.all([
    ask(address, { host: "review.example.test", origin }),
    ask(address, { origin, "sec-fetch-site": "same-origin" }),
    ask(address, { origin, "sec-fetch-site": "cross-site" }),
    ask(new URL("/page.js", address)),
    ask(addresses[0].slice(0, -1)),
  ]);
  expect(replies.map(({ statusCode }) => statusCode)).toEqual([200, 200, 403, 403, 302]);
  expect(new URL(replies[4].headers.location, `${origin}/team/x`).href).toMatch(/test\/team\/\w{32}\/$/);
  await expect(servePage(session, { reviewers: ["ann", "Ann"] })).rejects.toThrow(/twice/);
});

test("ten at once lose no label through kill -9, and come back to the same addresses", async () => {
  const [input, names] = [jsonLines(rows), range(10).map((place) => `r${place}`)];
  const output = join(input, "..", "final.jsonl");
  async function start() {
    const flags = ["--max-error", "5%", "--no-similar", "--reviewers", names.join()];
    const command = startCli(["review", input, ...flags, "-o", output]);
    onTestFinished(() => void command.child.kill("SIGKILL"));
    await until(() => command.output.stderr.includes("r9: Review the rows at"));
    return { ...command, addresses: command.output.stderr.match(/http:\S+/g) };
  }
  let command = await start();
  const { addresses } = command;
  const saved = [];
  async function work(address, place) {
    const call = (route, body) =>
      until(async () => (await fetch(address + route, body && { method: "POST", body: JSON.stringify(body) })).json());
    for (let { view } = await call("view"); !view.outcome; { view } = await call("view")) {
      if (!view.row) {
        await sleep(100);
        continue;
      }
      const { index } = view.row;
      const { notice } = await call("act", { type: "label", row: index, answer: rows[index].gold, turn: view.turn });
      if (notice || ![15, 70].includes(saved.push([index, names[place]]))) continue;
      command.child.kill("SIGKILL");
      await command.done;
      command = await start();
      expect(command.addresses).toEqual(addresses);
    }
  }
  await Promise.all(addresses.map(work));
  command.child.kill("SIGINT");
  expect((await command.done).status).toBe(0);
  const labels = parseLines(read(output)).flatMap((row, index) =>
    row.howsure_reviewer ? [[index, row.howsure_reviewer]] : [],
  );
  // A row that came a second time keeps the name of who gave it first.
  const first = saved.filter(([row], place) => saved.findIndex(([other]) => other === row) === place);
  expect(labels).toEqual(first.sort(([a], [b]) => a - b));
  expect(new Set(labels.map(([, name]) => name)).size).toBe(10);
}, 120_000);
