// The guide's loop as a user runs it: score, sample, label, tune, score new rows with the profile, label those, audit.
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { parseLines, read, scratch, write } from "../support/files.js";
import { fillIn } from "./frozen.js";
import { printedBy } from "./scenes/command.js";
import { BASE_URL, modelsOf, providerReply } from "./scenes/models.js";
import { decisionsOf } from "./scenes/profiles.js";
import { KINDS, lots, SCHEMA } from "./scenes/questions.js";
import { COLOURS, truthOf } from "./scenes/script.js";
import { EMBEDDER, ticketsFile } from "./scenes/version-2.js";

export const MODEL = ["--model", "plain", "--base-url", BASE_URL, "--no-cache", "--concurrency", "1"];

const JOBS = {
  labels: { kind: "choice", flags: ["--labels", COLOURS.join()], column: "expected" },
  schema: { kind: "schema", flags: ["--schema", write("schema.json", JSON.stringify(SCHEMA))], column: "expected" },
  claims: { kind: "claims", flags: ["--claims"], column: "correct" },
};

function inputOf(kind, numbers) {
  const rows = numbers.map((id) => {
    const { question, context, answer } = KINDS[kind](id);
    return `${JSON.stringify({ id, question, context, response: answer })}\n`;
  });
  return write("rows.jsonl", rows.join(""));
}

/** Fills in every row's label, as a person would. */
function label(path, { kind, column }) {
  const labelOf = (id) => {
    const { expected } = KINDS[kind](Number(id));
    return expected.right?.[0] ?? expected;
  };
  const cellOf = (value) => (typeof value === "object" ? `"${JSON.stringify(value).replaceAll('"', '""')}"` : value);
  const filled = path.endsWith(".csv")
    ? read(path)
        .replace(/,expected(?=\r?\n)/, `,${column}`)
        .replace(/^(\d+),.*,$/gm, (line, id) => line + cellOf(labelOf(id)))
    : parseLines(read(path))
        .map(({ expected: _, ...row }) => `${JSON.stringify({ ...row, [column]: labelOf(row.id) })}\n`)
        .join("");
  writeFileSync(path, filled);
}

async function freezeLoop({ library, createProgram }, folder, job, format) {
  mkdirSync(folder, { recursive: true });
  const run = (...args) => printedBy(createProgram, ...args);
  const [scored, sample, checked] = ["scored", "sample", "checked"].map((name) => join(folder, `${name}.${format}`));
  const [profile, decided] = [join(folder, "profile.json"), join(scratch(), `decided.${format}`)];
  await run("score", inputOf(job.kind, lots(24)), ...job.flags, ...MODEL, "-o", scored);
  await run("sample", scored, "-n", "20", "-o", sample);
  label(sample, job);
  const { profile: made, metrics } = await run("tune", sample, "--max-error", "30%", "-o", profile);
  await run("score", inputOf(job.kind, lots(12, 1101)), "--profile", profile, ...MODEL, "-o", decided);
  await run("sample", decided, "-n", "10", "-o", checked);
  label(checked, job);
  const { warnings: _, ...audit } = await run("audit", checked, "--profile", profile);
  const decisions = await decisionsOf(library, job.kind, modelsOf(library, "plain"), made);
  const { accuracy, brier } = metrics;
  const outcome = { kind: job.kind, metrics: { accuracy, brier }, audit, decisions };
  writeFileSync(join(folder, "outcome.json"), `${JSON.stringify(outcome)}\n`);
}

export async function freezeFiles(release, folder) {
  for (const [name, job] of Object.entries(JOBS))
    for (const format of ["csv", "jsonl"]) await freezeLoop(release, join(folder, `${name}-${format}`), job, format);
}

/** The same loop on another tool's answers. The sample carries the centres of the rows that were not drawn. */
export async function freezeSimilar({ local, createProgram }, folder) {
  mkdirSync(folder);
  local.useEmbedder(EMBEDDER);
  const run = (...args) => printedBy(createProgram, ...args);
  const [scored, sample, profile] = ["scored.csv", "sample.csv", "profile.json"].map((name) => join(folder, name));
  const columns = ["--answer-column", "answer", "--confidence-column", "confidence"];
  await run("score", ticketsFile(lots(100)), "--similar", ...columns, "-o", scored);
  await run("sample", scored, "-n", "40", "-o", sample);
  fillIn(sample, ({ id }) => truthOf(Number(id)).colour);
  await run("tune", sample, "--max-error", "30%", "-o", profile);
  await run("score", ticketsFile(lots(14, 1201)), ...columns, "--profile", profile, "-o", join(folder, "decided.csv"));
}

/** Runs `work` while the scripted provider listens at the address that the fixtures hold. */
export async function withProvider(work) {
  const { hostname, port } = new URL(BASE_URL);
  const server = createServer(async (request, response) => {
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify(providerReply(request.url, await json(request))));
  }).listen(Number(port), hostname);
  await once(server, "listening");
  try {
    await work();
  } finally {
    server.closeAllConnections();
    server.close();
  }
}
