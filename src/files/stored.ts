import { type Profile, parseProfile } from "../profiles/format.js";
import { parseRun, type Run } from "../records/run.js";
import { type Input, nameOf, readJson } from "../tables/input.js";
import type { Output } from "../tables/output-file.js";

export async function readProfile(path: string): Promise<Profile> {
  return parseProfile(await readJson(path), path);
}

export async function isSavedRun(input: Input): Promise<boolean> {
  const start = await input.bytes().take(1).toArray();
  return /"format":\s*"howsure-run"/.test(start.join(""));
}

export async function readRun(path: string | Input): Promise<Run> {
  return parseRun(await readJson(path), nameOf(path));
}

/** One JSON value, with a row on each line, so that it is written a piece at a time and compares well in a diff. */
export async function writeRun(output: Output, { rows, ...head }: Run): Promise<void> {
  await output.write(`${JSON.stringify(head).slice(0, -1)},"rows":[`);
  for (const [index, row] of rows.entries()) await output.write(`${index > 0 ? "," : ""}\n${JSON.stringify(row)}`);
  await output.write("\n]}\n");
}
