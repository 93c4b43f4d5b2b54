// The guides' commands, run as they are written. A scripted model and a careful reviewer stand in for the real ones.
import { chmodSync, symlinkSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import OpenAI from "openai";
import { expect, onTestFinished, test } from "vitest";
import { ownName } from "../src/page/addresses.js";
import { ROOT, read, scratch, write } from "./support/files.js";
import { byWeights } from "./support/models.js";
import { cli, hasPandas, start, startCli, until } from "./support/programs.js";
import { serve } from "./support/serve-for-test.js";
import { completion, promptOf } from "./support/server.js";
import { each, edit, readCsv, rightReply, shop } from "./support/shop.js";

const COMMAND = /^ {4}howsure ((?:.*\\\n)*.*)\n/gm;
const pageText = (page) => read(join(ROOT, `docs/${page}.md`));
const recipeIn = (page) => /```python\n([\s\S]*?)```/.exec(pageText(page))[1];

/** Each command's words, and the output that the page shows before the next command. */
function stepsIn(page) {
  const [, ...parts] = pageText(page).split(COMMAND);
  return parts.flatMap((line, place) => {
    if (place % 2 === 1) return [];
    const words = line.match(/"[^"]*"|[^\s\\]+/g).map((word) => word.replaceAll('"', ""));
    return { words, shown: /```text\n([\s\S]*?)```/.exec(parts[place + 1])?.[1] ?? "" };
  });
}

async function setUp() {
  const server = await serve((body) => completion(byWeights(promptOf(body), { billing: 3, returns: 1 }), body));
  const cwd = scratch();
  symlinkSync(join(ROOT, "examples"), join(cwd, "examples"));
  return { server, cwd };
}

/** Starts a command that serves something, and gives its address. */
async function open(words, options) {
  const { child, output, done } = startCli(words, options);
  onTestFinished(() => child.kill());
  const address = await until(() => /http:\S+(?=\s)/.exec(output.stderr)?.[0], words.join(" "));
  return { address, done, stop: () => child.kill() && done };
}

const viewAt = async (address) => (await (await fetch(`${address}view`)).json()).view;
const act = async (address, action) =>
  (await fetch(`${address}act`, { method: "POST", body: JSON.stringify(action) })).json();

async function labelUntil(address, answerOf, isEnough) {
  for (let view = await viewAt(address); !isEnough(view); ) {
    const { row, turn } = view;
    view = row
      ? (await act(address, { type: "label", row: row.index, answer: answerOf(row), turn })).view
      : await viewAt(address);
  }
}

async function reviewTickets(words, cwd) {
  const tickets = readCsv(join(ROOT, "examples/sorted-tickets.csv"));
  const { address, done } = await open(words, { cwd });
  await labelUntil(
    address,
    ({ index }) => tickets[index].intended,
    ({ outcome }) => outcome,
  );
  await act(address, { type: "stop" });
  const result = await done;
  return { ...result, stdout: result.stdout.replace(`answers of ${ownName()} `, "answers of ann ") };
}

test.each([
  ["guide", "score,review,review"],
  ["tuning", "sample,tune,tune,score,audit"],
  ["research", "eval,variants"],
])("the commands of docs/%s.md run in order, and print what it shows", async (page, names) => {
  const { server, cwd } = await setUp();
  const steps = stepsIn(page);
  expect(steps.map(({ words }) => words[0]).join()).toBe(names);
  write("next-week.csv", read(join(ROOT, "examples/sorted-tickets.csv")), cwd);
  for (const { words, shown } of steps) {
    const callsModel = ["score", "eval", "variants"].includes(words[0]);
    const { status, stdout, stderr } = await (words[0] === "review"
      ? reviewTickets(words, cwd)
      : cli([...words, ...(callsModel ? server.flags : [])], { cwd }));
    expect(status, stderr).toBe(0);
    expect(stdout + stderr).toContain(shown);
    if (words[0] === "sample") edit(join(cwd, "sample.csv"), ({ label }) => ({ expected: label }));
  }
});

test.skipIf(!hasPandas())("the guide's recipe for pandas gives back the doubtful rows", async () => {
  const { server, cwd } = await setUp();
  const command = [process.execPath, join(ROOT, "dist/cli/main.js"), "$@", ...server.flags, "--no-cache"];
  const howsure = write("howsure", `#!/bin/sh\nexec ${command.map((word) => `"${word}"`).join(" ")}\n`);
  chmodSync(howsure, 0o755);
  const env = { PATH: dirname(howsure) + delimiter + process.env.PATH };
  const { status, stdout, stderr } = await start("python3", ["-c", recipeIn("guide")], { cwd, env }).done;
  expect(status, stderr).toBe(0);
  expect(stdout.match(/00\d +billing +0\.75/g)).toHaveLength(5);
});

/** The service guide's proxy, in front of a scripted model that gets every fifth ticket wrong. */
async function openProxy(words, upstream, cwd) {
  const env = { OPENAI_BASE_URL: upstream.url, OPENAI_API_KEY: "test-key" };
  const proxy = await open([...words, "--port", "0"], { cwd, env });
  const baseURL = `${new URL(proxy.address).origin}/v1`;
  const client = new OpenAI({ baseURL, apiKey: "unused" });
  async function sort(number) {
    const messages = [{ role: "user", content: `Ticket ${number}` }];
    return (await client.chat.completions.create({ model: "gpt-4o-mini", messages })).howsure;
  }
  return { ...proxy, baseURL, sort };
}

test("the commands of docs/service.md go from traffic to a certificate, and bring a person's answer back", async () => {
  const [upstream, cwd] = [await shop(), scratch()];
  const [record, labelAll, tune, certified, labelSome, audit] = stepsIn("service").map(({ words }) => words);
  const answerOf = ({ question }) => rightReply(question).text;

  const first = await openProxy(record, upstream, cwd);
  await each(1, 130, first.sort);
  const inbox = await open(labelAll, { cwd });
  await labelUntil(inbox.address, answerOf, ({ labelled }) => labelled === 130);
  expect((await cli(tune, { cwd })).stdout).toContain("80% of answers pass, and with 90% certainty at most 5%");
  await Promise.all([first.stop(), inbox.stop()]);

  const proxy = await openProxy(certified, upstream, cwd);
  const { address } = await open(labelSome, { cwd });
  const held = await proxy.sort(205);
  expect(held).toMatchObject({ decision: "review", certified: true });
  const label = () => fetch(`${proxy.baseURL}/labels/${held.id}`);
  expect((await label()).status).toBe(404);
  await labelUntil(address, answerOf, ({ labelled }) => labelled === 1);
  expect(await (await label()).json()).toMatchObject({ id: held.id, answer: "shipping" });
  expect(await proxy.sort(201)).toMatchObject({ decision: "accept", certified: true });
  const audited = await cli(audit, { cwd });
  expect(audited.stdout + audited.stderr).toContain("undecided");
});

test.skipIf(!hasPandas())("the service guide's recipe gets a confidence through Python's client", async () => {
  const variant = (body) => byWeights(promptOf(body), { billing: 3, shipping: 1 });
  const upstream = await serve((body) => completion(body.logprobs ? variant(body) : "billing", body));
  const { baseURL } = await openProxy(stepsIn("service")[0].words, upstream, scratch());
  const recipe = recipeIn("service").replace("http://127.0.0.1:8787/v1", baseURL);
  const { status, stdout, stderr } = await start("python3", ["-c", recipe]).done;
  expect(status, stderr).toBe(0);
  expect(stdout).toMatch(/^billing 0\.75 \S+\n$/);
});
