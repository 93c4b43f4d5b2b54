import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { parseLines, read, scratch } from "../support/files.js";
import { cli } from "../support/programs.js";
import { completion, promptOf, refusing, startServer } from "../support/server.js";
import { jsonLines, openReview, tickets } from "./support.js";

const rows = tickets(200).map((row, index) => ({ ...row, subject: `About order ${index}` }));
const rowOf = (body) => Number(/Ticket (\d+)/.exec(JSON.stringify(body.messages))[1]);

async function setUp(reply = (row) => completion(rows[row].gold)) {
  const server = await startServer((body) => reply(rowOf(body), body));
  onTestFinished(server.close);
  const folder = scratch();
  const [input, output] = [jsonLines(rows, folder), join(folder, "final.jsonl")];
  const flags = [...server.flags, "--cache-dir", join(folder, "cache"), "--retries", "0", "-o", output, "--json"];
  const run = async (...more) => {
    const ended = await cli(["review", input, "--max-error", "10%", ...flags, ...more]);
    return { ...ended, json: ended.stdout && JSON.parse(ended.stdout) };
  };
  return { server, run, output };
}

test("a model reads whole rows once each, blind, within its budget, and a person can review the result", async () => {
  const { server, run, output } = await setUp();
  const { stderr } = await run("--max-calls", "20", "--price", "1000,0");
  expect(stderr).toMatch(
    /an error of 10% takes about \d+ rows \(\$[\d.]+\) in all; an error of 20% about .*, and an error of 5%/,
  );
  expect(stderr).toMatch(/the same command goes on/);
  expect(server.requests).toHaveLength(20);
  const { json } = await run();
  expect(json).toMatchObject({ certified: true, read: server.requests.length, reviewers: ["test"] });
  expect(json.summary).toMatch(/differ from the answers of test\..* doesn't show that the rows are right/);
  expect(json.read).toBeLessThan(130);
  const [{ body }] = server.requests;
  expect(promptOf(body)).toContain(`subject: About order ${rowOf(body)}`);
  expect(promptOf(body)).not.toMatch(/gold|confidence/i);
  const labelled = parseLines(read(output)).filter((row) => row.howsure_answered_by === "reviewer");
  expect(labelled.map((row) => [row.howsure_final_answer, row.howsure_reviewer])).toEqual(
    labelled.map(({ gold }) => [gold, "test"]),
  );

  const person = await openReview(output, { maxError: 0.1 });
  const views = await person.label((row) => rows[row].gold);
  expect(person.session.outcome).toMatchObject({ certified: true, read: views.length });
  expect(parseLines(read(person.output)).filter((row) => row.howsure_final_answer !== row.gold).length).toBeLessThan(
    21,
  );
});

test("a failed call and an unread reply are skips, and are tried again on the next run", async () => {
  const troubles = new Map();
  let isMended = false;
  const { run } = await setUp((row) => {
    if (troubles.size < 3 && !troubles.has(row)) troubles.set(row, troubles.size);
    if (isMended || !troubles.get(row)) return completion(rows[row].gold);
    return troubles.get(row) === 1 ? refusing(500, "Down") : completion("Hard to say, really.");
  });
  expect((await run("--concurrency", "1")).json).toMatchObject({ skipped: 2 });
  isMended = true;
  expect((await run()).json).toMatchObject({ skipped: 0, certified: true });
});
