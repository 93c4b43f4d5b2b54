import { expect, test } from "vitest";
import { openQuestions } from "../../src/files/items.js";
import { write } from "../support/files.js";

async function open(content, options = {}) {
  const notices = [];
  const table = await openQuestions(write("in.csv", content), { ...options, onNotice: (text) => notices.push(text) });
  await table.noteUnused();
  const questions = [];
  for await (const row of table.rows()) questions.push(table.itemOf(row).input.question);
  return { questions, said: notices.join("\n") };
}

const MAIL = "My mail\n\nid,Subject,body\nT-1,Refund,As above.\nT-2,,Where is it?\n";

test("several columns make one question, each under its name", async () => {
  expect(await open(MAIL, { questionColumn: "subject, body" })).toEqual({
    questions: ["Subject: Refund\n\nbody: As above.", "body: Where is it?"],
    said: "",
  });
  await expect(open(MAIL, { questionColumn: "body,topic" })).rejects.toThrow(/no column "topic"/);
});

test("a name with a comma is still one column", async () =>
  expect((await open('"a,b",a,b\nx,1,2\n', { questionColumn: "a,b" })).questions).toEqual(["x"]));

test("a second column of text is named, however short it is", async () => {
  const { questions, said } = await open(MAIL);
  expect(questions).toEqual(["As above.", "Where is it?"]);
  expect(said).toMatch(/not shown the column "Subject"\..*"body,Subject"/);
});

test("so is each of many, and one whose first text comes late", async () => {
  const { said } = await open(`text,p,q,r,s,t,u,late\n${"Hi,x,x,x,x,x,x,\n".repeat(50)}Hi,x,x,x,x,x,x,退款\n`);
  expect(said).toContain('"p", "q", "r", "s", "t", "u", "late".');
});

test("numbers, dates, codes and right answers are not", async () =>
  expect((await open("text,id,at,sum,done,expected\nHi,T-1,2024-03-05T09:30Z,€ 5,true,billing\n")).said).toBe(""));
