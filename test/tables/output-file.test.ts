import { chmodSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openTableWriter } from "../../src/tables/write-table.js";
import { scratch, write } from "../support/files.js";

const modesIn = (folder) => readdirSync(folder).map((name) => statSync(join(folder, name)).mode & 0o777);

test.each([
  ["a private input", 0o600, {}, 0o600],
  ["an input that a group shares", 0o640, {}, 0o660],
  ["a public input", 0o644, {}, 0o666],
  ["a private table", 0o644, { isPrivate: true }, 0o600],
])("%s decides who can read the output, from its first byte", async (_, mode, options, widest) => {
  const input = write("in.csv", "text\n");
  chmodSync(input, mode);
  for (const isReplacing of [false, true]) {
    const folder = scratch();
    if (isReplacing) write("out.csv", "old", folder);
    const writer = await openTableWriter(join(folder, "out.csv"), { columns: ["text"], inputs: [input], ...options });
    // Text that isn't ASCII has the file copied once more, behind a byte-order mark.
    await writer.write({ text: "café" });
    expect(modesIn(folder).at(-1)).toBe(widest & ~process.umask());
    await writer.commit();
    expect(modesIn(folder)).toEqual([widest & ~process.umask()]);
  }
});
