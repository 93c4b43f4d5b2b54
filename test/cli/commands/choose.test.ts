import { join } from "node:path";
import { expect, test } from "vitest";
import { read, scratch, write } from "../../support/files.js";
import { stating } from "../../support/models.js";
import { cli } from "../../support/programs.js";
import { serve } from "../../support/serve-for-test.js";
import { completion, promptOf } from "../../support/server.js";

const file = write("rows.csv", ["text", ...Array.from({ length: 30 }, (_, row) => `Row ${row}`)].join("\n"));
const replying = (body) => {
  const isOff = body.model === "<weak>" && /Row \d*[13]\b/.test(promptOf(body));
  return completion(stating(promptOf(body), isOff ? "blue" : "red", 90), body, body.model);
};
const choose = (server, ...flags) =>
  cli([
    "choose",
    file,
    "--labels",
    "red,blue",
    "--models",
    "one,<weak>,two",
    "--base-url",
    server.url,
    "--price",
    "1,1",
    ...flags,
  ]);

test("it ends with flags that work, and writes a page", async () => {
  const [server, page] = [await serve(replying), join(scratch(), "choice.html")];
  const { stdout } = await choose(server, "--limit", "20", "-o", page);
  expect(server.requests).toHaveLength(60);
  expect(stdout).toMatch(/only an order/);
  expect(read(page)).toContain("&#60;weak&#62;");
  const flags = stdout.trim().split("\n").at(-1).trim().split(" ");
  expect(flags.slice(0, 2)).toEqual(["--model", "one"]);
  expect((await cli(["ask", "Row 1", "--labels", "red,blue", "--json", ...flags])).stdout).toContain(
    '"confidence": 0.9',
  );
});

test("a dry run calls nothing, and a budget stops it", async () => {
  const server = await serve(replying);
  expect(JSON.parse((await choose(server, "--dry-run", "--json")).stdout).calls).toBe(90);
  const stopped = await choose(server, "--max-cost", "0.0000001");
  expect([stopped.status, server.requests]).toEqual([1, []]);
});
