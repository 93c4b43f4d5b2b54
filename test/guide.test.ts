import { chmodSync, copyFileSync, symlinkSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { parse } from "csv-parse/sync";
import { stringify } from "csv-stringify/sync";
import { expect, onTestFinished, test } from "vitest";
import { ROOT, read, scratch, write } from "./support/files.js";
import { byWeights } from "./support/models.js";
import { cli, hasPandas, start, startCli, until } from "./support/programs.js";
import { serve } from "./support/serve-for-test.js";
import { completion, promptOf } from "./support/server.js";

const COMMAND = /^ {4}howsure ((?:.*\\\n)*.*)\n(?:\n```text\n([\s\S]*?)```)?/gm;

async function setUp() {
  const server = await serve((body) => completion(byWeights(promptOf(body), { billing: 3, returns: 1 }), body));
  const cwd = scratch();
  symlinkSync(join(ROOT, "examples"), join(cwd, "examples"));
  return { server, cwd };
}

async function openPage(words, cwd) {
  const { child, output } = startCli(words, { cwd });
  onTestFinished(() => child.kill());
  return fetch(await until(() => /http:\S+(?=\s)/.exec(output.stdout + output.stderr)?.[0]));
}

test.each([
  ["guide", "score,review,sample,tune,tune,score,audit"],
  ["research", "eval,variants"],
])("the commands of docs/%s.md run in order, and those that make no call print what it shows", async (page, names) => {
  const { server, cwd } = await setUp();
  const steps = [...read(join(ROOT, `docs/${page}.md`)).matchAll(COMMAND)];
  expect(steps.map(([, line]) => line.split(" ")[0]).join()).toBe(names);
  for (const [, line, shown = ""] of steps) {
    const words = line.match(/"[^"]*"|[^\s\\]+/g).map((word) => word.replaceAll('"', ""));
    if (words[0] === "review") {
      expect((await openPage(words, cwd)).status).toBe(200);
      continue;
    }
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

test.skipIf(!hasPandas())("the guide's recipe for pandas gives back the doubtful rows", async () => {
  const { server, cwd } = await setUp();
  const command = [process.execPath, join(ROOT, "dist/cli/main.js"), "$@", ...server.flags, "--no-cache"];
  const howsure = write("howsure", `#!/bin/sh\nexec ${command.map((word) => `"${word}"`).join(" ")}\n`);
  chmodSync(howsure, 0o755);
  const [, recipe] = /```python\n([\s\S]*?)```/.exec(read(join(ROOT, "docs/guide.md")));
  const env = { PATH: dirname(howsure) + delimiter + process.env.PATH };
  const { status, stdout, stderr } = await start("python3", ["-c", recipe], { cwd, env }).done;
  expect(status, stderr).toBe(0);
  expect(stdout.match(/00\d +billing +0\.75/g)).toHaveLength(5);
});
