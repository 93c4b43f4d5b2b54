// `--similar` on answers that real models gave, through the real commands and with no call.
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { auroc, brier, type Result } from "../src/index.js";
import { at, range, uniqueBy } from "../src/util/lists.js";
import { pick, seededRandom, shuffled } from "../src/util/random.js";
import { rounded, scratch, timeCli } from "./support.js";

interface Sorted {
  text: string;
  gold: string;
  answer: string;
  confidence?: number;
  howsure?: Result;
}

const read = (path: string): Sorted[] =>
  readFileSync(path, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

function write(name: string, rows: object[]): string {
  writeFileSync(scratch(name), rows.map((row) => `${JSON.stringify(row)}\n`).join(""));
  return scratch(name);
}

const banking = (folder: string) => read(join(folder, "banking77-gpt-4.jsonl"));
const hasConfidence = (rows: Sorted[]) => rows.some(({ confidence }) => confidence !== undefined);

async function score(rows: Sorted[], ...flags: string[]) {
  const own = hasConfidence(rows) ? ["--confidence-column", "confidence"] : [];
  const output = scratch("scored.jsonl");
  const took = await timeCli([
    "score",
    write("rows.jsonl", rows),
    "--answer-column",
    "answer",
    ...own,
    ...flags,
    "-o",
    output,
  ]);
  return { ...took, output };
}

/** The labels keep from a tenth of their rows up to all of them, in a seeded order. */
function skewed(rows: Sorted[]): Sorted[] {
  const random = seededRandom("skew");
  const labels = shuffled(
    random,
    uniqueBy(
      rows.map(({ gold }) => gold),
      String,
    ),
  );
  const kept = rows.filter(({ gold }) => random() < 0.1 + (0.9 * labels.indexOf(gold)) / (labels.length - 1));
  return shuffled(random, kept);
}

/** Another script for the same words, which the embedding model can't read. */
const inCyrillic = (text: string) =>
  text.toLowerCase().replace(/[a-z]/g, (letter) => String.fromCharCode(letter.charCodeAt(0) + 0x3cf));

export async function ranking(folder: string): Promise<object[]> {
  const files = readdirSync(folder).filter((name) => name.endsWith(".jsonl"));
  const all = banking(folder);
  const texts = shuffled(seededRandom("texts"), all);
  const sets: [string, Sorted[]][] = [
    ...files.map((name): [string, Sorted[]] => [name, read(join(folder, name))]),
    ["banking77, skewed", skewed(all)],
    ["banking77, in Cyrillic letters", all.map((row) => ({ ...row, text: inCyrillic(row.text) }))],
    ["banking77, texts shuffled", all.map((row, index) => ({ ...row, text: at(texts, index).text }))],
  ];
  const table: object[] = [];
  for (const [name, rows] of sets) {
    const scored = read((await score(rows, "--similar")).output);
    const by = (confidenceOf: (row: Sorted) => number | undefined) =>
      scored.map((row) => ({ confidence: confidenceOf(row) ?? 0, correct: row.answer === row.gold }));
    const [own, similar] = [by((row) => row.confidence), by((row) => row.howsure?.confidence)];
    table.push({
      name,
      rows: rows.length,
      strength: scored.find(({ howsure }) => howsure?.similar)?.howsure?.similar?.strength,
      "AUROC, own": rounded(auroc(own) ?? Number.NaN, 3),
      "AUROC, similar": rounded(auroc(similar) ?? Number.NaN, 3),
      ...(hasConfidence(rows) && {
        "Brier, own": rounded(brier(own), 3),
        "Brier, similar": rounded(brier(similar), 3),
      }),
    });
  }
  return table;
}

/** From a column of answers to a certificate, which is then set against the rows that were not labelled. */
export async function certified(folder: string): Promise<object[]> {
  const [rows, table] = [banking(folder), [] as object[]];
  const [sample, profile] = [scratch("sample.jsonl"), scratch("profile.json")];
  const scored = write("first.jsonl", read((await score(rows, "--similar")).output));
  for (const seed of range(3)) {
    rmSync(sample, { force: true });
    await timeCli(["sample", scored, "-n", "300", "--seed", String(seed), "-o", sample]);
    const labelled = read(sample).map((row) => ({ ...row, expected: row.gold }));
    await timeCli(["tune", write("sample.jsonl", labelled), "--max-error", "10%", "-o", profile]);
    const seen = new Set(labelled.map(({ text }) => text));
    const others = rows.filter(({ text }) => !seen.has(text));
    const decided = read((await score(others, "--profile", profile)).output);
    const accepted = decided.filter(({ howsure }) => howsure?.decision === "accept");
    const wrong = accepted.filter(({ answer, gold }) => answer !== gold);
    table.push({
      seed,
      passes: rounded(accepted.length / others.length, 3),
      error: rounded(wrong.length / accepted.length, 3),
    });
  }
  return table;
}

/** Each row is a real one with two more words, so that none is a copy. */
export async function speed(folder: string): Promise<object[]> {
  const [all, random, table] = [banking(folder), seededRandom("speed"), [] as object[]];
  const words = [...new Set(all.flatMap(({ text }) => text.toLowerCase().match(/\b[a-z]+\b/g) ?? []))];
  for (const size of [10_000, 100_000]) {
    const rows = range(size).map(() => {
      const row = pick(random, all);
      return { ...row, text: `${row.text} ${pick(random, words)} ${pick(random, words)}` };
    });
    const { seconds, megabytes } = await score(rows, "--similar");
    table.push({ rows: size, "rows a second": Math.round(size / seconds), megabytes: Math.round(megabytes) });
  }
  return table;
}
