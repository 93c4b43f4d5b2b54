import { mkdirSync, symlinkSync, truncateSync } from "node:fs";
import { dirname, join } from "node:path";
import { PDFDocument } from "pdf-lib";
import { describe, expect, test } from "vitest";
import { readAttachments } from "../../src/attachments/text.js";
import { openQuestions } from "../../src/files/items.js";
import { ask, evaluate, tune } from "../../src/index.js";
import { openCache, withCache } from "../../src/node.js";
import { createRater } from "../../src/rater/rater.js";
import { fixture, parseLines, read, scratch, write } from "../support/files.js";
import { cli } from "../support/programs.js";
import { serve } from "../support/serve-for-test.js";
import { completion } from "../support/server.js";
import { PNG } from "../support/three-apis.js";

/** A picture whose last bytes say what a model would read in it. */
const picture = (total) => Buffer.concat([PNG, Buffer.from(`total=${total}`)]);
const totalIn = (base64) => /total=(\d+)/.exec(Buffer.from(base64, "base64").toString("latin1"))?.[1];
const JPEG = Buffer.from([0xff, 0xd8, 0xff, 0xe0, 0, 0]);

/** A page with no text holds a picture. */
async function pdf(...pages) {
  const document = await PDFDocument.create();
  for (const text of pages) {
    const page = document.addPage();
    if (text) page.drawText(text, { y: 700 });
    else page.drawImage(await document.embedPng(new Uint8Array(PNG)));
  }
  return document.save();
}

function reader() {
  const seen = [];
  const answer = ({ messages }) => {
    seen.push(messages.at(-1).attachments);
    return { text: `Answer: ${totalIn(seen.at(-1)?.[0].base64() ?? "") ?? 0}\nConfidence: 80%` };
  };
  return {
    seen,
    model: {
      version: 1,
      id: "reader",
      capabilities: { logprobs: false },
      generate: async (requests) => requests.map(answer),
    },
  };
}

const TOTAL = { question: "What is the total?", type: "number" };

test("every variant carries the file, the cache goes by its bytes, and the result holds none", async () => {
  const [{ model, seen }, cache, path] = [reader(), await openCache(scratch()), write("a.png", picture(7))];
  const asked = (file) => ask({ ...TOTAL, model: withCache(model, cache), attach: [file] });
  const first = await asked(path);
  expect([first.answer, seen.map((files) => files.length), (await asked(path)).usage.calls]).toEqual([7, [1, 1], 0]);
  expect(JSON.stringify(first)).not.toContain(PNG.toString("base64").slice(0, 20));
  write("a.png", picture(8), dirname(path));
  expect([(await asked(path)).answer, (await asked(picture(9))).answer]).toEqual([8, 9]);
  cache.close();
});

test.each(["stated", "p-true"])("the %s baseline checks its answer against the file too", async (method) => {
  const seen = [];
  const model = ({ messages, purpose }) =>
    seen.push(messages.at(-1).attachments?.length) && (purpose === "answer" ? "7" : "A. 90%");
  await ask({ ...TOTAL, model, method, attach: [PNG] }).catch(() => undefined);
  expect([seen.length > 1, new Set(seen)]).toEqual([true, new Set([1])]);
});

test("the type goes by the bytes, and a scanned PDF is sent as it is", async () => {
  const { model, seen } = reader();
  await ask({ ...TOTAL, model, attach: [write("receipt.png", JPEG), write("scan", await pdf(""))] });
  expect(seen[0]).toMatchObject([
    { name: "receipt.png", mediaType: "image/jpeg" },
    { mediaType: "application/pdf", pages: 1 },
  ]);
});

function sized(name, bytes) {
  const path = write(name, PNG);
  truncateSync(path, bytes);
  return path;
}

test.each([
  [() => [write("scan.jpg", "<html>Not found</html>")], /scan\.jpg is not a JPEG/],
  [() => [write("a.png", "")], /a\.png is empty/],
  [() => [join(scratch(), "a.png")], /There is no file/],
  [() => [scratch()], /is not a file/],
  [() => ["http://pictures.invalid/a.png"], /is an address, and none is fetched/],
  [() => [write("a.pdf", "%PDF-1.7 and no more")], /a\.pdf can't be read as a PDF/],
  [async () => [write("a.pdf", await pdf(...Array(101).fill("x")))], /a\.pdf has 101 pages, and the limit is 100/],
  [() => [sized("a.png", 5e9)], /a\.png has 5000 MB, and the limit for one question is 20 MB/],
  [() => [sized("a.png", 11e6), sized("b.png", 10e6)], /files have 21 MB/],
  [() => Array(101).fill(PNG), /101 attached files/],
  [() => "a.png", /takes a list/],
])("a bad file is refused before any call (%#)", async (files, message) => {
  const { model, seen } = reader();
  await expect(ask({ ...TOTAL, model, attach: await files() })).rejects.toMatchObject({
    code: "input",
    message: expect.stringMatching(message),
  });
  expect(seen).toEqual([]);
});

test("a question gets its PDFs' text, unless some file has none", async () => {
  async function textOf(...attach) {
    const prepared = createRater({ model: () => "" }).prepare({ schema: { type: "object" }, attach });
    await readAttachments(prepared.question, true);
    return prepared.question.attachedText;
  }
  const invoice = await pdf("Elm Inc.\nTotal: 45", "Page two");
  expect(await textOf(invoice, await pdf("Note"))).toBe("Elm Inc.\nTotal: 45\nPage two\n\nNote");
  expect([await textOf(await pdf("")), await textOf(invoice, PNG)]).toEqual([undefined, undefined]);
});

describe("a column of paths", () => {
  const outer = scratch();
  const folder = join(outer, "table");
  mkdirSync(join(folder, "scans"), { recursive: true });
  write("outside.png", PNG, outer);
  for (const name of ["a.png", "scans/b.png", "..c; d.png", "caf\u00e9.png"]) write(name, PNG, folder);
  symlinkSync(join(outer, "outside.png"), join(folder, "link.png"));
  symlinkSync(outer, join(folder, "up"));
  symlinkSync("a.png", join(folder, "inner.png"));

  async function itemOf(values, options = {}) {
    const table = await openQuestions(write("in.jsonl", JSON.stringify(values), folder), options);
    for await (const row of table.rows()) return table.itemOf(row);
  }

  test.each([
    ["a.png", ["a.png"]],
    ["scans\\b.png", ["b.png"]],
    ["inner.png", ["inner.png"]],
    ["cafe\u0301.png", ["cafe\u0301.png"]],
    ["..c; d.png", ["..c; d.png"]],
    [join(folder, "a.png"), ["a.png"]],
    ["a.png; scans/b.png", ["a.png", "b.png"]],
    [
      ["a.png", "scans/../a.png"],
      ["a.png", "a.png"],
    ],
  ])("%s is read from the table's folder", async (image, names) => {
    expect((await itemOf({ image })).input.attach.map(({ name }) => name)).toEqual(names);
  });

  test.each([
    "../outside.png",
    "..\\outside.png",
    "../missing.png",
    join(outer, "outside.png"),
    "link.png",
    "up/outside.png",
  ])("%s can't leave it", async (image) => {
    expect((await itemOf({ question: "?", image })).message).toMatch(/is outside the folder/);
  });

  test("one picture is a table of one row", async () => {
    const table = await openQuestions(join(folder, "a.png"));
    expect([...table.rows()].map((row) => table.itemOf(row).input.attach)).toMatchObject([[{ name: "a.png" }]]);
  });

  test("an address fails its row, and a column that only says where a text came from is left alone", async () => {
    expect((await itemOf({ question: "?", image: "https://pictures.invalid/a" })).message).toMatch(/none is fetched/);
    const notices = [];
    const item = await itemOf({ question: "?", file: "report.pdf" }, { onNotice: (notice) => notices.push(notice) });
    expect([item.input, notices]).toEqual([{ question: "?" }, [expect.stringContaining('"file"')]]);
    expect((await itemOf({ question: "?", receipt: "a.png" }, { attachColumn: "receipt" })).input.attach).toHaveLength(
      1,
    );
  });
});

describe("labelled rows", () => {
  const rows = Array.from({ length: 60 }, (_, total) => ({ ...TOTAL, attach: [picture(total)], expected: total }));

  test("with other files are other questions, and with the same file are repeats", async () => {
    const run = await evaluate([...rows.slice(0, 2), rows[0]], reader());
    expect(run.rows.map(({ isRepeat, outcomes }) => [outcomes[0][0].correct, isRepeat])).toEqual([
      [true, undefined],
      [true, undefined],
      [true, true],
    ]);
  });

  test("make a profile that holds for new pictures, and not for a PDF or for no file", async () => {
    const { model } = reader();
    const { profile } = await tune(rows, { model, method: "auto", maxError: 0.3 });
    const decision = async (...attach) => (await ask({ ...TOTAL, model, profile, attach })).decision;
    expect([await decision(picture(99)), await decision(await pdf("x")), await decision()]).toEqual([
      "accept",
      "review",
      "review",
    ]);
  });

  test("of the first release certify no question with a file", async () => {
    const { profile } = JSON.parse(read(fixture("3cd1d83/profile-number-plain.json")));
    const { warnings } = await ask({ ...TOTAL, model: reader().model, profile, attach: [PNG] });
    expect(warnings.at(-1).message).toContain("the use of attached files");
  });
});

describe("the commands", () => {
  const readsTotal = (body) =>
    completion(`Answer: ${totalIn(/base64,([^"]*)/.exec(JSON.stringify(body))?.[1] ?? "")}\nConfidence: 80%`);

  test("score a folder, and tune certifies its output with no file at hand", async () => {
    const [server, cwd] = [await serve(readsTotal), scratch()];
    mkdirSync(join(cwd, "in"));
    for (let total = 1; total <= 12; total++) write(`in/${total}.png`, picture(total), cwd);
    write("in/notes.txt", "", cwd);
    write("in/99.jpg", "<html>", cwd);
    write("in/13.pdf", await pdf("x"), cwd);
    const scored = await cli(
      ["score", "in", "--instruction", "What is the total?", "--type", "number", ...server.flags],
      { cwd },
    );
    const rows = parseLines(scored.stdout);
    expect([scored.status, scored.stderr]).toEqual([1, expect.stringContaining("left out: in/notes.txt")]);
    expect(rows.slice(8).map(({ file, howsure }) => [file, howsure.error ?? howsure.answer])).toEqual([
      ["in/9.png", 9],
      ["in/10.png", 10],
      ["in/11.png", 11],
      ["in/12.png", 12],
      ["in/13.pdf", null],
      ["in/99.jpg", expect.stringContaining("in/99.jpg is not a JPEG")],
    ]);
    const labelled = rows.slice(0, 12).map((row, index) => JSON.stringify({ ...row, expected: index + 1 }));
    const tuned = await cli(["tune", write("labelled.jsonl", labelled.join("\n")), "--max-error", "30%", "--json"]);
    expect(JSON.parse(tuned.stdout).profile.guarantee).toMatchObject({ rows: 12, coverage: 1 });
  });

  test("eval puts --attach before each row's own file, and saves no bytes", async () => {
    const [server, cwd] = [await serve(readsTotal), scratch()];
    write("a.png", picture(1), cwd);
    write("in.csv", "File,expected\na.png,2\n", cwd);
    const flags = [
      "--attach",
      write("all.png", picture(2)),
      "--instruction",
      "Total?",
      "--type",
      "number",
      "-o",
      "run.json",
    ];
    expect(await cli(["eval", "in.csv", ...flags, ...server.flags], { cwd })).toMatchObject({ status: 0 });
    expect([...server.requests[0].raw.matchAll(/base64,([^"]*)/g)].map(([, data]) => totalIn(data))).toEqual([
      "2",
      "1",
    ]);
    expect(read(join(cwd, "run.json"))).not.toContain(PNG.toString("base64").slice(0, 20));
  });

  test.each([
    [" \n", "is empty"],
    [PNG, "Give it with --attach"],
  ])("a --context with no text is refused (%#)", async (content, message) => {
    const server = await serve(readsTotal);
    const { status, stderr } = await cli(["ask", "Total?", "--context", write("context", content), ...server.flags]);
    expect([status, stderr, server.requests]).toEqual([2, expect.stringContaining(message), []]);
  });
});
