import { expect, test } from "vitest";
import { createProgram } from "../../src/cli/program.js";

/** What a command prints before it gives up its turn. */
function printed(name, ...args) {
  const [program, parts] = [createProgram(), []];
  const write = (text) => parts.push(text);
  for (const command of program.commands) command.configureOutput({ writeOut: write, writeErr: write });
  expect(() => program.parse([name, ...args], { from: "user" })).toThrow();
  return parts.join("");
}
const flagsOf = (text) => [...text.matchAll(/^ {2}(?:-\w, )?(-[\w-]+)/gm)].map(([, flag]) => flag);

test.each([
  ["score", "--labels --model --max-cost --similar --profile --claims --sourced --dry-run"],
  ["review", "--max-error --min-recall --margin --group-by --learn-from --model --reviewers --live"],
  ["tune", "--max-error --method --kind --since --join --replayed"],
  ["serve", "--profile --record --background"],
])("%s --help is short, shows what the guides use, and counts the rest", (name, wanted) => {
  const short = printed(name, "--help");
  const [few, all] = [flagsOf(short), flagsOf(printed(name, "--help-all"))];
  expect(few).toEqual(expect.arrayContaining(wanted.split(" ")));
  expect(few.length).toBeLessThan(30);
  expect(short).toContain(`For ${all.length - few.length} more flags: howsure ${name} --help-all`);
  expect(short).not.toContain("papers");
});

test("--help-all ends with the papers' settings, under their own heading", () => {
  const [usual, papers] = printed("tune", "--help-all").split("The papers' settings:");
  expect(flagsOf(papers)).toEqual(expect.arrayContaining(["--search", "--softmax-temperature", "--as-published"]));
  expect(flagsOf(usual)).toEqual(expect.arrayContaining(["--max-error", "--cache-dir", "--read"]));
});

test("a flag that --help leaves out is still suggested", () => {
  expect(printed("score", "-", "--magnitud", "1")).toContain("Did you mean --magnitude?");
});
