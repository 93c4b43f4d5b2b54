import { existsSync, mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { nliJudge } from "../../../src/local.js";
import { buildOnce } from "../../../src/models/local/prepare.js";
import { loadRuntime, RUNTIME } from "../../../src/models/onnx/runtime.js";
import { scratch, write } from "../../support/files.js";

const withoutOwnCopy = test.skipIf(existsSync("node_modules/onnxruntime-node"));

withoutOwnCopy("the library names the command, and neither installs nor downloads anything", async () => {
  const modelsDir = scratch();
  const judge = await nliJudge(undefined, { modelsDir });
  await expect(judge.load()).rejects.toThrow(/npm install --ignore-scripts onnxruntime-node@\d/);
  expect(readdirSync(modelsDir)).toEqual([]);
});

withoutOwnCopy("the library uses a runtime that the command line installed", async () => {
  const modelsDir = scratch();
  const installRuntime = (target, preparation) =>
    buildOnce(target, preparation, async (folder) => {
      const installed = join(folder, "node_modules", "onnxruntime-node");
      mkdirSync(installed, { recursive: true });
      write("index.js", "exports.isStandIn = true;", installed);
      write("package.json", "{}", folder);
      return "package.json";
    });
  expect(await loadRuntime(modelsDir, { installRuntime })).toEqual({ isStandIn: true });
  expect(readdirSync(modelsDir)).toEqual([RUNTIME]);
  expect(await loadRuntime(modelsDir)).toEqual({ isStandIn: true });
});

withoutOwnCopy(
  "a Mac with an Intel processor is told that there is no build, before anything is installed",
  async () => {
    const { platform, arch } = process;
    const pose = (as) => Object.entries(as).map(([name, value]) => Object.defineProperty(process, name, { value }));
    onTestFinished(() => void pose({ platform, arch }));
    pose({ platform: "darwin", arch: "x64" });
    await expect(loadRuntime(scratch(), { installRuntime: expect.unreachable })).rejects.toThrow("Intel");
  },
);
