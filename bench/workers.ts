import { writeFileSync } from "node:fs";
import { range } from "../src/util/lists.js";
import { freePort, rounded, scratch, start, startCli, startUpstream, timeCli } from "./support.js";

const ROWS = 1200;

/** Rows a second with one worker and with four, start-up included. Each takes 8 calls at once, of 500 ms each. */
export async function run(): Promise<object[]> {
  const [model, port] = [await startUpstream(500), await freePort()];
  await start("valkey-server", ["--bind", "127.0.0.1", "--port", String(port), "--save", ""]).printed(
    /Ready to accept/,
  );
  const flags = [...model, "--queue", `redis://127.0.0.1:${port}`, "--no-cache"];
  writeFileSync(scratch("in.csv"), ["text", ...range(ROWS).map((row) => `Row ${row}. Say red`)].join("\n"));
  const results: object[] = [];
  let running = 0;
  for (const workers of [1, 4]) {
    for (; running < workers; running++) await startCli(["worker", ...flags]).printed(/Waiting/);
    const { seconds } = await timeCli([
      "score",
      scratch("in.csv"),
      "-o",
      scratch("out.csv"),
      "--labels",
      "red,blue",
      "--method",
      "single",
      ...flags,
    ]);
    results.push({ workers, "rows a second": rounded(ROWS / seconds) });
  }
  return results;
}
