import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { read, scratch, write } from "../support/files.js";
import { cli } from "../support/programs.js";
import { serve } from "../support/serve-for-test.js";
import { leaning, promptOf, refusing } from "../support/server.js";

test.each([
  ["score", "out.csv"],
  ["eval", "out.run.json"],
])("%s sends --header with every call, and neither prints nor stores it", async (command, output) => {
  const server = await serve((body, { request }) =>
    promptOf(body).includes("Broken") ? refusing(400, `No use for ${request.headers["x-tenant"]}.`) : leaning(body),
  );
  const [folder, rows] = [scratch(), write("rows.csv", "question,label\nThis leans red by 0.75,red\nBroken,blue\n")];
  const labels = write("labels.txt", "red\nblue\n");
  const args = [command, rows, "-o", output, "--labels", labels, "--cache-dir", "cache", ...server.flags];
  const { stdout, stderr } = await cli([...args, "--header", "X-Tenant: tenant-secret"], { cwd: folder });
  expect(new Set(server.requests.map(({ headers }) => headers["x-tenant"]))).toEqual(new Set(["tenant-secret"]));
  const files = readdirSync(folder, { recursive: true }).map((name) => join(folder, name));
  const everything = [stdout, stderr, ...files.filter((path) => statSync(path).isFile()).map(read)].join();
  expect([everything.includes("No use for [key]."), everything.includes("tenant-secret")]).toEqual([true, false]);
});
