import { existsSync, mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { PAPERS_HEADING } from "../src/cli/help.js";
import { createProgram } from "../src/cli/program.js";
import { localModel } from "../src/local.js";
import { parseLines, ROOT, read, scratch, write } from "./support/files.js";
import { byWeights } from "./support/models.js";
import { findProgram, SMALL_MODEL, start, startCli, until } from "./support/programs.js";
import { serve } from "./support/serve-for-test.js";
import { completion, promptOf } from "./support/server.js";
import { capitalScript } from "./support/upstream.js";
import { startValkey } from "./support/valkey.js";

const PAGES = [
  "README.md",
  ...readdirSync(join(ROOT, "docs"))
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
];
const node = (args, env = {}) =>
  start(process.execPath, args, { cwd: ROOT, env: { HOWSURE_CACHE_DIR: scratch(), ...env } }).done;
const weighing = (weights) => (body) => completion(byWeights(promptOf(body), weights), body);

test("the command reference is what --help-all says", async () => {
  const commands = createProgram().commands;
  const optionsOf = (command, group) => command.options.filter((one) => !one.hidden && one.helpGroupHeading === group);
  const table = (options) =>
    [
      "| Flag | Meaning |",
      "|---|---|",
      ...options.map((option) =>
        `| \`${option.flags}\` | ${commands[0].createHelp().optionDescription(option)} |`.replace(/(?<=\w)\|/g, "\\|"),
      ),
    ].join("\n");
  const INTRO = "`howsure COMMAND --help` shows the flags that most people need, and `--help-all` shows all of these.";
  const SHARED = ["Question:", "Method:", "Model:", PAPERS_HEADING];
  const own = commands.map((command) => {
    const groups = SHARED.filter((group) => optionsOf(command, group).length > 0).map((group) =>
      group.slice(0, -1).toLowerCase(),
    );
    const flags = [
      ...optionsOf(command, undefined),
      ...optionsOf(command, "File:"),
      ...command.options.filter(({ long }) => ["--cache", "--search"].includes(long)),
    ];
    return `## ${command.name()}\n\n\`howsure ${command.name()} ${command.usage()}\`: ${command.description()}.${groups.length > 0 ? ` It also takes the shared flags: ${groups.join(", ")}.` : ""}\n\n${table(flags)}`;
  });
  const shared = SHARED.map(
    (group) => `## Shared flags: ${group.slice(0, -1).toLowerCase()}\n\n${table(optionsOf(commands[0], group))}`,
  );
  await expect(`${["# Commands", INTRO, ...own, ...shared].join("\n\n")}\n`).toMatchFileSnapshot("../docs/commands.md");
});

test.each(PAGES)("the links in %s lead somewhere", (page) => {
  const anchorsOf = (path) =>
    [...read(path).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  const broken = [...read(join(ROOT, page)).matchAll(/\]\((?!http)([^)#]*)#?([^)]*)\)/g)].filter(([, file, anchor]) => {
    const path = file ? join(ROOT, dirname(page), file) : join(ROOT, page);
    return !existsSync(path) || (anchor && !anchorsOf(path).includes(anchor));
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});

const samples = PAGES.flatMap((page) =>
  [...read(join(ROOT, page)).matchAll(/```js\n([\s\S]*?)```/g)].map((match) => [page, match[1]]),
);

test.each(samples)("the sample in %s runs", async (_, code) => {
  const model = await localModel(SMALL_MODEL);
  const small = code.replace("localModel()", `localModel(${JSON.stringify(await model.load())})`);
  await model.close();
  const server = await serve(weighing({ Yes: 3, No: 1 }));
  const project = scratch();
  mkdirSync(join(project, "node_modules"));
  symlinkSync(ROOT, join(project, "node_modules", "howsure"));
  expect(await node([write("sample.mjs", small, project)], { BASE_URL: server.url })).toMatchObject({
    status: 0,
    stderr: "",
    stdout: expect.stringMatching(/\d/),
  });
});

test("the proxy example runs", async () => {
  const proxy = startCli(["serve", "--port", "0", ...(await serve(capitalScript)).flags]);
  onTestFinished(() => proxy.child.kill());
  const url = await until(() => /http:\S+/.exec(proxy.output.stderr)?.[0]);
  expect((await node(["examples/proxy.mjs", url])).stdout).toBe("It is Paris. 0.6\n");
});

test("the middleware example runs", async () => {
  const env = { OPENAI_BASE_URL: (await serve(capitalScript)).url, OPENAI_API_KEY: "test-key" };
  expect((await node(["examples/middleware.mjs"], env)).stdout).toBe("It is Paris. 0.6\n");
});

test.skipIf(!findProgram("valkey-server"))("the workers example runs", async () => {
  const [valkey, server] = [await startValkey(), await serve(weighing({ billing: 3, returns: 1 }))];
  onTestFinished(valkey.stop);
  const { status, stdout } = await start("bash", [
    join(ROOT, "examples/workers.sh"),
    valkey.url,
    ...server.flags,
    "--no-cache",
  ]).done;
  expect([status, parseLines(stdout).map(({ id, howsure }) => `${id} ${howsure.confidence}`)]).toEqual([
    0,
    ["001 0.75", "002 0.75", "003 0.75", "004 0.75", "005 0.75"],
  ]);
});
