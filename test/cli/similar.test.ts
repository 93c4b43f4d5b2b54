import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { stringify } from "csv-stringify/sync";
import { expect, onTestFinished, test } from "vitest";
import { read, scratch, write } from "../support/files.js";
import { stating } from "../support/models.js";
import { cli, startCli, until } from "../support/programs.js";
import { serve } from "../support/serve-for-test.js";
import { completion, promptOf } from "../support/server.js";
import { inCyrillic, TOPICS, tickets } from "../support/topics.js";

const rows = tickets(500).map(({ text, answer, gold }) => ({ text: inCyrillic(text), answer, truth: gold }));
const csv = (all) => stringify(all, { header: true });
const table = (path) => parse(read(path), { columns: true, bom: true });

async function run(cwd, ...args) {
  const done = await cli(args, { cwd });
  expect(done.status, done.stderr).toBe(0);
  return done;
}

test("a column of answers goes through score, sample, tune and audit with no model", { timeout: 180_000 }, async () => {
  const cwd = scratch();
  write("rows.csv", csv(rows), cwd);
  const first = await run(cwd, "score", "rows.csv", "--similar", "--answer-column", "answer", "-o", "scored.csv");
  expect(first.stderr).toMatch(/0 calls[\s\S]*Similar rows tell[\s\S]*only rank/);

  await run(cwd, "sample", "scored.csv", "-n", "150", "-o", "sample.csv");
  // The person stops early, and a label that the tool never gave is simply not its answer.
  const labelled = table(join(cwd, "sample.csv"))
    .slice(0, 120)
    .map((row, place) => ({ ...row, expected: place ? row.truth : "other" }));
  expect(Math.max(...labelled.map((row) => row.howsure_trace.length))).toBeLessThan(32_000);
  write("sample.csv", csv(labelled), cwd);
  await run(cwd, "tune", "sample.csv", "--max-error", "15%", "-o", "profile.json");
  const { similar, guarantee } = JSON.parse(read(join(cwd, "profile.json")));
  expect([similar.rows.join(" ").split(" ").length, guarantee.rows]).toEqual([350, 120]);

  await run(cwd, "score", "rows.csv", "--profile", "profile.json", "--answer-column", "answer", "-o", "decided.csv");
  const seen = new Set(labelled.map(({ text }) => text));
  const accepted = table(join(cwd, "decided.csv")).filter((row) => row.howsure_decision === "accept");
  expect(accepted.filter(({ text }) => seen.has(text)).length / 120).toBe(guarantee.coverage);
  const { stdout } = await run(
    cwd,
    "audit",
    "scored.csv",
    "--profile",
    "profile.json",
    "--expected-column",
    "truth",
    "--json",
  );
  const others = accepted.filter(({ text }) => !seen.has(text));
  const wrong = others.filter(({ answer, truth }) => answer !== truth).length;
  expect(JSON.parse(stdout)).toMatchObject({ verdict: "holds", accepted: others.length, wrong });
});

test("the proxy sets one row against a profile's centres", { timeout: 180_000 }, async () => {
  const [cwd, some] = [scratch(), rows.slice(0, 160)];
  const server = await serve((body) => {
    const prompt = promptOf(body);
    return completion(stating(prompt, some.find(({ text }) => prompt.includes(text))?.answer ?? "login", 90), body);
  });
  write("rows.csv", csv(some.map(({ text, truth }) => ({ text, expected: truth }))), cwd);
  await run(
    cwd,
    "tune",
    "rows.csv",
    "--similar",
    "--labels",
    TOPICS.join(),
    "--max-error",
    "15%",
    "-o",
    "profile.json",
    ...server.flags,
  );
  const proxy = startCli(["serve", "--port", "0", "--profile", "profile.json", ...server.flags], { cwd });
  onTestFinished(() => proxy.child.kill());
  const { origin } = new URL(await until(() => /http:\S+/.exec(proxy.output.stderr)?.[0]));
  const decisionOn = async (text) => {
    const request = {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify({ question: inCyrillic(text) }),
    };
    return (await (await fetch(`${origin}/v1/ask`, request)).json()).decision;
  };
  expect(await decisionOn("password reset account locked username")).toBe("accept");
  expect(await decisionOn("invoice refund charge payment receipt")).toBe("review");
});
