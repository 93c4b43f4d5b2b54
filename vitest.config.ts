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

const timeouts = { testTimeout: 60_000, hookTimeout: 300_000 };

export default defineConfig({
  test: {
    globalSetup: "test/support/setup.ts",
    projects: [
      {
        test: {
          ...timeouts,
          name: "together",
          include: ["test/**/*.test.ts"],
          exclude: RUN_ALONE,
          maxWorkers: 2,
          sequence: { groupOrder: 1 },
        },
      },
      { test: { ...timeouts, name: "alone", include: RUN_ALONE, fileParallelism: false, sequence: { groupOrder: 2 } } },
    ],
  },
});
