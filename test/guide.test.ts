import { copyFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { stringify } from "csv-stringify/sync";
import { expect, test } from "vitest";
import { ROOT, read, scratch, write } from "./support/files.js";
import { byWeights } from "./support/models.js";
import { cli } from "./support/programs.js";
import { serve } from "./support/serve-for-test.js";
import { completion, promptOf } from "./support/server.js";

const COMMAND = /^ {4}howsure ((?:.*\\\n)*.*)\n(?:\n```text\n([\s\S]*?)```)?/gm;

test("the guide's commands run in order, and those that make no call print what it shows", async () => {
  const server = await serve((body) => completion(byWeights(promptOf(body), { billing: 3, returns: 1 }), body));
  const cwd = scratch();
  symlinkSync(join(ROOT, "examples"), join(cwd, "examples"));
  const steps = [...read(join(ROOT, "docs/guide.md")).matchAll(COMMAND)];
  expect(steps.map(([, line]) => line.split(" ")[0]).join()).toBe("score,sample,tune,tune,score,audit,eval");
  for (const [, line, shown = ""] of steps) {
    const words = line.match(/"[^"]*"|[^\s\\]+/g).map((word) => word.replaceAll('"', ""));
    const { status, stdout, stderr } = await cli([...words, ...(shown ? [] : server.flags)], { cwd });
    expect(status, stderr).toBe(0);
    expect(stdout + stderr).toContain(shown);
    // The default model's own scores take the place of the scripted ones, and the labels are filled in.
    if (words.includes("--labels")) copyFileSync(join(ROOT, "examples/scored.csv"), join(cwd, "scored.csv"));
    if (words[0] !== "sample") continue;
    const rows = parse(read(join(cwd, "sample.csv")), { columns: true, bom: true });
    write(
      "sample.csv",
      stringify(
        rows.map((row) => ({ ...row, expected: row.label })),
        { header: true },
      ),
      cwd,
    );
  }
});
