import { expect, test } from "vitest";
import { unitsOf } from "../../src/claims/units.js";

const numbers = Array.from({ length: 600 }, (_, index) => index);

test.each(["\n", "\r\n"])("every row of a long table keeps its column names and its place", async (end) => {
  const rows = numbers.map((room) => `| ${room} | ${room + 2} |`);
  const text = ["Rooms", "", "| Room | Desks |", "|---|---|", ...rows, "", "That is all."].join(end);
  const units = (await unitsOf(text)).slice(1, -1);
  expect(units.map((unit) => unit.text)).toEqual(numbers.map((room) => `Room: ${room}, Desks: ${room + 2}.`));
  expect(units.map(({ start, end }) => text.slice(start, end))).toEqual(rows);
});

test("a long block of code ends at its fence", async () => {
  const text = `\`\`\`py\n${numbers.map((line) => `# Line ${line}`).join("\n")}\n\`\`\`\n# After\nIt ends.`;
  expect((await unitsOf(text)).map(({ kind }) => kind)).toEqual([...numbers.map(() => "code"), "heading", "sentence"]);
});

test("blocks are read alike wherever the parser's pieces end", async () => {
  const tail = "\n\n| A | B |\n|---|---|\n| 1 | 2 |\n| 3 | 4 |\n\n```\nx\n\ny\n```\n## Next\n\nIt **ends**.";
  for (let length = 1920; length < 2005; length++) {
    const units = (await unitsOf(`${" ".repeat(length)}${tail}`)).map(({ text }) => text);
    expect(units).toEqual(["A: 1, B: 2.", "A: 3, B: 4.", "x y", "Next", "It ends."]);
  }
});

test.each([
  "- Tea is hot\n- Ice is cold\n---",
  "1. Tea is hot\n2. Ice is cold\n===",
  "> Tea is hot.\n> Ice is cold.\n---",
])("the line that ends %j makes no heading of what is above it", async (text) => {
  const units = await unitsOf(`Drinks\n---\n${text}\nThat is all.`);
  expect(units.map(({ kind }) => kind)).toEqual(["heading", "sentence", "sentence", "sentence"]);
});
