// What can be checked in the docs without running a command.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createProgram } from "../src/cli/program.js";
import { ROOT, read } from "./support/files.js";

const DOCS = readdirSync(join(ROOT, "docs"))
  .filter((name) => name.endsWith(".md"))
  .map((name) => `docs/${name}`);
const PAGES = ["README.md", "examples/README.md", ...DOCS];
const FIGURES = ["docs/benchmarks.md", "docs/reproduction.md"];
const textOf = (page) => read(join(ROOT, page));

/** Each table, as rows of cells. */
function tablesOf(page) {
  const cellsOf = (line) => line.split(/(?<!\\)\|/).map((cell) => cell.trim());
  return [...textOf(page).matchAll(/(?:^\|.*\n)+/gm)].map(([table]) => table.trim().split("\n").map(cellsOf));
}

test.each(PAGES)("each row of a table in %s has as many cells as its header", (page) => {
  for (const [header, rule, ...rows] of tablesOf(page)) {
    expect(rule.join(""), header.join("|")).toMatch(/^-+$/);
    expect([rule, ...rows].filter((row) => row.length !== header.length || row.at(-1) !== "")).toEqual([]);
  }
});

const { commands } = createProgram();
const flagsOf = ({ options }) => options.flatMap(({ long, short }) => [long, short]);
const flagsIn = (text) => text.match(/(?<![\w-])--[a-z][a-z-]*(?![a-z>-])/g) ?? [];

test.each(PAGES)("each command in %s has the flags that it is given", (page) => {
  const lines = textOf(page).matchAll(/(?:^ {4}|^|npx |`)howsure ([a-z]+) ((?:[^`\n]*\\\n)*[^`\n]*)/gm);
  for (const [line, name, rest] of lines) {
    const command = commands.find((one) => one.name() === name);
    expect(command ? flagsIn(rest).filter((flag) => !flagsOf(command).includes(flag)) : [], line).toEqual([]);
  }
});

test.each(PAGES)("each flag that %s names exists", (page) => {
  const ofOtherPrograms = ["--ignore-scripts", "--omit", "--size", "--only"];
  const known = new Set([...commands.flatMap(flagsOf), "--help", "--help-all", ...ofOtherPrograms]);
  expect(flagsIn(textOf(page).replace(/\]\([^)]*\)/g, "")).filter((flag) => !known.has(flag))).toEqual([]);
});

test("the README and the manual keep to their lengths", () => {
  const words = (pages) => pages.flatMap((page) => textOf(page).match(/\S+/g)).length;
  expect(words(["README.md"])).toBeLessThanOrEqual(900);
  expect(words(DOCS.filter((page) => ![...FIGURES, "docs/commands.md"].includes(page)))).toBeLessThanOrEqual(16_000);
});

test("the README leads to every page of the manual", () => {
  expect(DOCS.filter((page) => !textOf("README.md").includes(`(${page}`))).toEqual([]);
});

test("the README's figures are those of the benchmark, rounded", () => {
  const figuresOf = (row) => row.slice(2, 6).map((cell) => Math.round(Number.parseFloat(cell.replace(",", ""))));
  const [[, , ...shown], [, , ...measured]] = ["README.md", "docs/benchmarks.md"].map((page) => tablesOf(page)[0]);
  expect(shown.length).toBeGreaterThan(3);
  for (const row of shown) expect(measured.map(figuresOf), row[1]).toContainEqual(figuresOf(row));
});
