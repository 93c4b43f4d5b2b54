import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { readLabelled } from "../../src/files/labelled.js";
import { openTable } from "../../src/tables/table.js";
import { write } from "../support/files.js";

const last = async (bytes, encoding) => (await readLabelled(write("q.csv", bytes), { encoding })).at(-1).question;
const table = (hex, rows = 0) =>
  Buffer.concat([Buffer.from(`question\n${"What is the plain one?\n".repeat(rows)}`), Buffer.from(hex, "hex")]);

test.each([
  ["windows-1252", table("93636166e99480"), "“café”€"],
  ["windows-1252", table("636166e9", 5000), "café"],
  ["windows-1251", table("c3e4e5"), "Где"],
  ["shift_jis", table("928d95b6"), "注文"],
  ["gbk", table("b6a9b5a5"), "订单"],
  ["euc-kr", table("c1d6b9ae"), "주문"],
  ["utf-16", Buffer.from("question\nplain", "utf16le"), "plain"],
])("%s is read when it is named, and refused otherwise", async (encoding, bytes, text) => {
  expect(await last(bytes, encoding)).toBe(text);
  await expect(last(bytes)).rejects.toThrow(/is not UTF-8 text.*`encoding`/);
});

test("a byte-order mark names the encoding", async () => {
  const bytes = Buffer.from("\uFEFFquestion\ncafé", "utf16le");
  expect([await last(bytes), await last(Buffer.from(bytes).swap16())]).toEqual(["café", "café"]);
});

test("UTF-8 needs no name, however late its first accent comes", async () =>
  expect(await last(table("636166c3a9efbfbd", 5000))).toBe("café\uFFFD"));

test("an unknown encoding is named", () => expect(last(table("61"), "nope")).rejects.toThrow('no encoding "nope"'));

// Vitest fails a run that leaves an error unhandled.
test("a CSV file can be left at any row", async () => {
  for (let count = 20; count < 70; count += 3) {
    const table = await openTable(write("q.csv", `question\n${"Who?\n".repeat(count)}`), ["question"]);
    for (const last of [2, 9, 21]) {
      const rows = table.rows();
      while ((await rows.next()).value.place !== `row ${last}`);
      await sleep(2);
      expect((await rows.return()).done).toBe(true);
    }
  }
});
