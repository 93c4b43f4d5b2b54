import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { defineConfig } from "vitest/config";

// A real model wants every core to itself, and so do several workers at once. Packing can rebuild dist.
const RUN_ALONE = [
  "docs",
  "install",
  "jobs/queue/worker",
  "models/entailment/nli-judge",
  "models/local/local-model",
  "models/remote/llama-server",
  "serve/app",
].map((name) => `test/${name}.test.ts`);

/** What a test needs to start a process or a browser, or to download a model's runtime. */
const SLOW = /child_process|playwright|install-runtime/;

/** Whether a file imports any of that, itself or through other files under test/. */
function isSlow(file: string): boolean {
  return [...readFileSync(file, "utf8").matchAll(/^(?:import|export|\})(?:.* from)? "(.+)";$/gm)].some(
    ([, name = ""]) => {
      const path = join(file, "..", name.replace(/\.js$/, ".ts"));
      return SLOW.test(name) || (name.startsWith(".") && path.startsWith("test") && isSlow(path));
    },
  );
}

// `npm run test:quick` runs every file that is not slow by that rule, so a new test needs no entry here.
const QUICK = readdirSync("test", { recursive: true, encoding: "utf8" })
  .map((name) => `test/${name.replaceAll("\\", "/")}`)
  .filter((file) => file.endsWith(".test.ts") && !RUN_ALONE.includes(file) && !isSlow(file));

const timeouts = { testTimeout: 60_000, hookTimeout: 300_000 };
const together = { ...timeouts, maxWorkers: 2, sequence: { groupOrder: 1 } };

export default defineConfig({
  test: {
    globalSetup: "test/support/setup.ts",
    projects: [
      {
        test: {
          ...together,
          name: "quick",
          include: QUICK,
          isolate: false,
          setupFiles: "test/support/fresh-modules.ts",
        },
      },
      { test: { ...together, name: "together", include: ["test/**/*.test.ts"], exclude: [...QUICK, ...RUN_ALONE] } },
      { test: { ...timeouts, name: "alone", include: RUN_ALONE, fileParallelism: false, sequence: { groupOrder: 2 } } },
    ],
  },
});
