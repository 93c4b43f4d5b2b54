import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT, read, scratch, write } from "./support/files.js";
import { start } from "./support/programs.js";
import { serve } from "./support/serve-for-test.js";
import { leaning } from "./support/server.js";

const SAMPLE = `
import { ask, type Result } from "howsure";
import { openCache, openModel, withCache } from "howsure/node";

declare const process: { argv: string[] };
const model = withCache(await openModel("test", { baseURL: process.argv[2] }), await openCache("cache"));
const result: Result = await ask({ model, question: "This leans red by 0.75", choices: ["red", "blue"] });
console.log(result.answer, result.confidence, result.usage.cachedCalls);

type Is<A, B> = [A, B] extends [B, A] ? true : false;
export async function types(labels: string[]) {
  const asked = { model, question: "?" };
  const listed = (await ask({ ...asked, choices: ["a", { label: "b", description: "c" }] })).answer;
  const loose = (await ask({ ...asked, choices: labels })).answer;
  const number = (await ask({ ...asked, type: "number" })).answer;
  const yes = (await ask({ ...asked, type: "boolean" })).answer;
  const given = (await ask({ ...asked, choices: ["a", "b"], answer: "B" })).answer;
  const checks: [
    Is<typeof listed, "a" | "b" | null>,
    Is<typeof loose, string | null>,
    Is<typeof number, number | null>,
    Is<typeof yes, boolean | null>,
    Is<typeof given, Result["answer"]>,
  ] = [true, true, true, true, true];
  return checks;
}
`;

test("packed, and installed without the embedded runtime, it is small and runs hosted models", async () => {
  const [project, server] = [scratch(), await serve(leaning)];
  const run = (program, args, cwd = project) => start(program, args, { cwd, env: { CI: "true" } }).done;
  await run("npm", ["pack", "--ignore-scripts", "--pack-destination", project], ROOT);
  const [packed] = readdirSync(project);
  write("package.json", '{"type": "module"}', project);
  const installed = await run("npm", ["install", "--omit=optional", "--prefer-offline", "--no-audit", `./${packed}`]);
  expect(installed.status, installed.stderr).toBe(0);

  const modules = join(project, "node_modules");
  const sizes = readdirSync(modules, { recursive: true }).map((name) => statSync(join(modules, name)).blocks * 512);
  expect(["node-llama-cpp", "bullmq", "ioredis"].filter((name) => existsSync(join(modules, name)))).toEqual([]);
  expect(sizes.reduce((total, size) => total + size)).toBeLessThan(100e6);

  const linked = [...read(join(ROOT, "README.md")).matchAll(/\]\((?!http)([^)#]+)/g)].map(([, path]) => path);
  expect(linked.filter((path) => !existsSync(join(modules, "howsure", path)))).toEqual([]);

  const question = ["ask", "This leans red by 0.75", "-c", "red", "-c", "blue", "--cache-dir", "cache"];
  const howsure = (args) => run(join(modules, ".bin", "howsure"), [...question, ...args]);
  expect((await howsure(server.flags)).stdout).toMatch(/Answer +red\nConfidence +75%/);
  expect(await howsure([])).toMatchObject({ status: 1, stderr: expect.stringContaining("use a hosted model") });

  // These commands use the files and the packages that the build copies into dist.
  const command = (...args) => run(join(modules, ".bin", "howsure"), args);
  expect((await command("variants", "Is it a car?", "--method", "synonym", ...server.flags)).stdout).toMatch(/auto/);
  write("scored.csv", "confidence,correct\n0.9,1\n0.2,0\n", project);
  expect(await command("report", "scored.csv", "-o", "page.html")).toMatchObject({ status: 0 });
  expect(read(join(project, "page.html"))).toContain("<svg");

  write("rows.csv", "question\nWhy?\n", project);
  for (const args of [["worker"], ["score", "rows.csv"]])
    expect(await command(...args, "--queue", "none", ...server.flags)).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("npm install bullmq@6 ioredis@6"),
    });

  write("sample.ts", SAMPLE, project);
  const compiled = await run(join(ROOT, "node_modules/.bin/tsc"), [
    "--strict",
    "--module",
    "nodenext",
    "--skipLibCheck",
    "sample.ts",
  ]);
  expect(compiled).toMatchObject({ status: 0, stdout: "" });
  expect((await run(process.execPath, ["sample.js", server.url])).stdout).toBe("red 0.75 4\n");
}, 300_000);
