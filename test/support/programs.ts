import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:net";
import { delimiter, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ROOT, scratch } from "./files.js";

export const SMALL_MODEL = "hf:HuggingFaceTB/SmolLM2-135M-Instruct@12fd25f77366fa6b3b4b768ec3050bf629380bac";

export function findProgram(name) {
  return (process.env.PATH ?? "")
    .split(delimiter)
    .map((folder) => join(folder, name))
    .find(existsSync);
}

export const PYTHON_LIBRARIES = ["pandas", "pyarrow", "polars", "duckdb", "openpyxl", "lxml", "sklearn", "openai"];

/** Whether Python has pandas and the other libraries. They are only looked for, since importing them takes seconds. */
export const hasPandas = () =>
  spawnSync("python3", [
    "-c",
    `import importlib.util; assert all(map(importlib.util.find_spec, ${JSON.stringify(PYTHON_LIBRARIES)}))`,
  ]).status === 0;

export function start(program, args, { env = {}, input = "", cwd = scratch() } = {}) {
  const child = spawn(program, args, { cwd, env: { ...process.env, ...env } });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) {
    child[name].setEncoding("utf8").on("data", (text) => {
      output[name] += text;
    });
  }
  child.stdin.on("error", () => {}).end(input);
  const done = once(child, "close").then(([status, signal]) => ({ status, signal, ...output }));
  return { child, output, done };
}

/** The built command, with a cache of its own and none of the user's keys or addresses. */
export function startCli(args, { env = {}, ...options } = {}) {
  const own = Object.keys(process.env).filter((name) => /_API_KEY$|_BASE_URL$|^HOWSURE_/.test(name));
  const clean = { ...Object.fromEntries(own.map((name) => [name, undefined])), HOWSURE_CACHE_DIR: scratch() };
  return start(process.execPath, [join(ROOT, "dist/cli/main.js"), ...args], { ...options, env: { ...clean, ...env } });
}

export const cli = (args, options) => startCli(args, options).done;

export async function until(condition, what = "the condition") {
  for (let tries = 0; tries < 3000; tries++) {
    const value = await Promise.resolve()
      .then(condition)
      .catch(() => false);
    if (value) return value;
    await sleep(20);
  }
  throw new Error(`Gave up waiting for ${what}.`);
}

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await new Promise((resolve) => server.close(resolve));
  return port;
}
