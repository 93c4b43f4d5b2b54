import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const CLI = fileURLToPath(new URL("../dist/cli/main.js", import.meta.url));

const folder = mkdtempSync(join(tmpdir(), "howsure-bench-"));
const children = new Set<ChildProcess>();
process.on("exit", () => {
  for (const child of children) child.kill("SIGKILL");
  rmSync(folder, { recursive: true, force: true });
});

export const scratch = (name: string) => join(folder, name);

interface Running {
  child: ChildProcess;
  /** Resolves to the first match in what it prints. */
  printed(pattern: RegExp): Promise<string>;
}

export function start(program: string, args: string[]): Running {
  const child = spawn(program, args);
  children.add(child);
  let output = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream.on("data", (chunk) => {
      output += chunk;
    });
  }
  return {
    child,
    async printed(pattern) {
      while (!pattern.test(output)) {
        if (child.exitCode !== null) throw new Error(`${args.join(" ")} ended with: ${output}`);
        await new Promise((resolve) => setTimeout(resolve, 20));
      }
      return pattern.exec(output)?.[0] ?? "";
    },
  };
}

export const startCli = (args: string[]) => start(process.execPath, [CLI, ...args]);

/** Runs the command to its end, and has the process itself report its peak memory and CPU time. */
export async function timeCli(
  args: string[],
  cli = CLI,
): Promise<Record<"seconds" | "megabytes" | "cpuSeconds", number>> {
  const peakFile = scratch("peak");
  const probe = `import fs from "node:fs"; process.on("exit", () => fs.writeFileSync(${JSON.stringify(peakFile)}, JSON.stringify(process.resourceUsage())));`;
  const started = performance.now();
  const running = start(process.execPath, [
    "--import",
    `data:text/javascript,${encodeURIComponent(probe)}`,
    cli,
    ...args,
  ]);
  const [status] = await once(running.child, "close");
  if (status !== 0) throw new Error(await running.printed(/[\s\S]*/));
  const seconds = (performance.now() - started) / 1000;
  const { maxRSS, userCPUTime, systemCPUTime } = JSON.parse(readFileSync(peakFile, "utf8"));
  return { seconds, megabytes: maxRSS / 1024, cpuSeconds: (userCPUTime + systemCPUTime) / 1e6 };
}

/** The scripted model in a process of its own. Resolves to the flags that point at it. */
export async function startUpstream(delayMs: number): Promise<string[]> {
  const server = start(process.execPath, [
    "--import",
    "tsx",
    fileURLToPath(new URL("upstream.ts", import.meta.url)),
    String(delayMs),
  ]);
  return ["--model", "scripted", "--base-url", await server.printed(/http:\S+/)];
}

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await new Promise((resolve) => server.close(resolve));
  return port;
}

export const rounded = (value: number, digits = 1) => Number(value.toFixed(digits));
