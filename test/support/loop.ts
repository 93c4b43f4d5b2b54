import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { stringify } from "csv-stringify/sync";
import { afterAll, beforeAll } from "vitest";
import { read, scratch, write } from "./files.js";
import { cli } from "./programs.js";
import { leaning, startServer } from "./server.js";

const folder = scratch();
export const at = (name) => join(folder, name);
export const records = (path) => parse(read(path), { columns: true, bom: true });
export const saved = (rows, options) => write("labelled.csv", stringify(rows, { header: true, ...options }));
export const SURE = "0.95";
/** A quarter of the rows are doubtful, and the answers are red and blue in turn. */
export const usual = (index) => `leans ${index % 2 ? "red" : "blue"} by ${index % 8 < 2 ? "0.6" : SURE}`;
export const ticketsFile = (count, text = usual, from = 0) => {
  const rows = Array.from({ length: count }, (_, index) => [index, `Café ${from + index} ${text(index)}`]);
  return write("tickets.csv", stringify([["id", "text"], ...rows]));
};
/** The person agrees with the sure answers, apart from one in `wrongEvery`, and with none of the others. */
export const label = (rows, wrongEvery = Infinity) =>
  rows.map((row, index) => {
    const agrees = row.text.includes(SURE) && (index + 1) % wrongEvery !== 0;
    return { ...row, expected: agrees === (row.howsure_answer === "red") ? "red" : "blue" };
  });
export const tuneFile = (file, ...flags) => cli(["tune", file, "--max-error", "10%", "--json", ...flags]);

export const TASK = ["--labels", "red,blue", "--instruction", "Which colour?"];

/** What `scoreAndSample` made. */
export const loop = {};
export const score = (file, output, ...flags) => cli(["score", file, "-o", at(output), ...flags, ...loop.server.flags]);

/** Before a file's tests: scored.csv, sample.csv and profile.json, as the guide makes them. */
export function scoreAndSample() {
  beforeAll(async () => {
    loop.server = await startServer(leaning);
    await score(ticketsFile(400), "scored.csv", ...TASK);
    loop.drawn = await cli(["sample", at("scored.csv"), "-n", "120", "--max-error", "10%", "-o", at("sample.csv")]);
    loop.server.requests.length = 0;
    const { stdout } = await tuneFile(saved(label(records(at("sample.csv")))), "-o", at("profile.json"));
    loop.tuned = { ...JSON.parse(stdout), calls: loop.server.requests.length };
  });
  afterAll(() => loop.server.close());
}
