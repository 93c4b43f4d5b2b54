// Each step is fed what the one before it wrote.
import { dirname, join } from "node:path";
import { stringify } from "csv-stringify/sync";
import { expect, test } from "vitest";
import { simulate } from "../../bench/review-chain.js";
import { write } from "../support/files.js";
import { stating } from "../support/models.js";
import { serve } from "../support/serve-for-test.js";
import { completion, promptOf } from "../support/server.js";
import { howsure, modelFlags, numberIn, readCsv } from "../support/shop.js";
import { openReview, TEAMS, tickets } from "./support.js";

test("no step of a chain certifies falsely more often than chance allows", async () => {
  const steps = await simulate(300, 12);
  // At a rate of 10%, five of twelve happen once in 230 times. `npm run bench -- review-chain` measures the rate itself.
  for (const step of steps.slice(0, -1)) expect(step["falsely, %"] * step.runs, step.step).toBeLessThan(450);
  // To take unread rows for labels is well over the 10%, so the files are hard enough.
  expect(steps.at(-1)["falsely, %"]).toBeGreaterThan(20);
});

const table = (rows) => write("in.csv", stringify(rows, { header: true }));
const drawnIn = (path) => readCsv(path).filter((row) => JSON.parse(row.howsure_provenance).draw);
const accuracyOf = (rows, column, truth) =>
  rows.filter((row) => row[column] === truth[numberIn(row.question)].gold).length / rows.length;

async function finish(input, truth, options, until) {
  const review = await openReview(input, options);
  await review.label((_, { row }) => truth[numberIn(row.question)].gold, until);
  if (until) await review.session.act({ type: "stop" });
  review.close();
  return join(dirname(input), options.output);
}

test("through files, tune and audit test the latest answers on the latest draw", async () => {
  const truth = tickets(150);
  const input = table(truth.map(({ gold: _, ...row }) => row));
  const first = await finish(input, truth, { maxError: 0.1, output: "first.csv" });
  const { json: report } = await howsure("report", first, "--json");
  expect([report.rows, report.methods[0].accuracy]).toEqual([
    drawnIn(first).length,
    accuracyOf(drawnIn(first), "answer", truth),
  ]);

  const server = await serve((body) => {
    const number = numberIn(promptOf(body));
    return completion(stating(promptOf(body), number % 6 ? truth[number].gold : TEAMS[0], 60 + (number % 40)), body);
  });
  const [scored, profile] = ["scored.csv", "profile.json"].map((name) => join(dirname(input), name));
  await howsure(
    "score",
    first,
    modelFlags(server, "m"),
    "--labels",
    TEAMS.join(),
    "--read",
    "stated",
    "-n",
    "1",
    "-o",
    scored,
  );
  const second = await finish(scored, truth, { maxError: 0.05, output: "second.csv" });
  const drawn = drawnIn(second);
  const { json: tuned } = await howsure("tune", second, "--max-error", "40%", "-o", profile, "--json");
  expect([tuned.profile.guarantee.rows, tuned.metrics.accuracy]).toEqual([
    drawn.length,
    accuracyOf(drawn, "howsure_answer", truth),
  ]);
  const { json: audited } = await howsure("audit", scored, "--profile", profile, "--json");
  expect(audited.rows + audited.tuningRows).toBe(drawnIn(first).length);
});

test.each(["correct", "expected"])("the top of a sorted table with an empty column %s is no sample", async (column) => {
  const truth = tickets(100);
  const sorted = truth.toSorted((a, b) => b.confidence - a.confidence);
  const input = table(sorted.map(({ gold: _, ...row }) => ({ ...row, [column]: "" })));
  const output = await finish(input, truth, { output: "out.csv" }, (_, count) => count === 30);
  const { json } = await howsure("tune", output, "--max-error", "40%", "--json");
  expect([json.profile.guarantee.rows, json.metrics.accuracy]).toEqual([
    30,
    accuracyOf(drawnIn(output), "answer", truth),
  ]);
  expect(readCsv(output).findLastIndex((row) => row[column])).toBeGreaterThan(80);
});
