import { writeFileSync } from "node:fs";
import { range } from "../src/util/lists.js";
import { rounded, scratch, startUpstream, timeCli } from "./support.js";

/** Time and peak memory of `score` as files grow, with one call a row and the cache on. */
export async function run(): Promise<object[]> {
  const model = await startUpstream(0);
  const results: object[] = [];
  for (const format of ["csv", "jsonl"]) {
    for (const rows of [10_000, 100_000]) {
      const texts = range(rows).map((row) => `Ticket ${row}. Say red. ${"Some more words of a message. ".repeat(8)}`);
      const [input, output] = [scratch(`in.${format}`), scratch(`out.${format}`)];
      writeFileSync(
        input,
        (format === "csv" ? ["text", ...texts] : texts.map((text) => JSON.stringify({ text }))).join("\n"),
      );
      const flags = [
        "--labels",
        "red,green,blue",
        "--method",
        "single",
        "--concurrency",
        "32",
        "--cache-dir",
        scratch(format + rows),
      ];
      const { seconds, megabytes } = await timeCli(["score", input, "-o", output, ...flags, ...model]);
      results.push({ format, rows, seconds: rounded(seconds), "peak MB": Math.round(megabytes) });
    }
  }
  return results;
}
