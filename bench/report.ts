import { statSync, writeFileSync } from "node:fs";
import { resolveMethod } from "../src/rater/presets.js";
import { range } from "../src/util/lists.js";
import { seededRandom } from "../src/util/random.js";
import { rounded, scratch, timeCli } from "./support.js";

const ROWS = 100_000;

/** A report's time and size, for a table and for a saved run with four readings a row. Every confidence differs. */
export async function run(): Promise<object[]> {
  const random = seededRandom("report");
  const rows = range(ROWS).map((row) => {
    const confidence = 0.5 + random() / 2;
    return {
      confidence,
      correct: random() < confidence,
      question: `What is asked in row ${row}?`,
      label: `label ${row % 77}`,
    };
  });
  writeFileSync(
    scratch("table.csv"),
    ["confidence,correct,question,label", ...rows.map((row) => Object.values(row).join())].join("\n"),
  );

  const saved = rows.map(({ confidence, correct, question, label }, row) => {
    const reading = [confidence, 1 - confidence].map((probability, index) => ({
      answer: "ab"[index],
      probability,
      logLikelihood: Math.log(probability),
    }));
    const variants = range(4).map(() => ({ choices: ["a", "b"], reply: "A", reading }));
    const outcome = {
      answer: "a",
      confidence,
      correct,
      rightAnswers: [correct ? "a" : "b"],
      variants,
      cost: { calls: 4, tokens: 200 },
    };
    return { place: `row ${row}`, question, group: label, outcomes: [[outcome]] };
  });
  const methods = [{ name: "auto", scale: "raw", settings: resolveMethod("auto", { type: "choice" }) }];
  writeFileSync(scratch("run.json"), JSON.stringify({ format: "howsure-run", version: 1, methods, rows: saved }));

  const results: object[] = [];
  for (const input of ["table.csv", "run.json"]) {
    const { seconds } = await timeCli(["report", scratch(input), "-o", scratch("page.html")]);
    results.push({
      input,
      rows: ROWS,
      seconds: rounded(seconds),
      "page kB": Math.round(statSync(scratch("page.html")).size / 1000),
    });
  }
  return results;
}
