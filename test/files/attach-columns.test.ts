import { expect, test } from "vitest";
import { readLabelled } from "../../src/files/labelled.js";
import { fixture, scratch, write } from "../support/files.js";

const PNG = Buffer.from("89504e470d0a1a0a00", "hex");

async function filesOf(csv) {
  const folder = scratch();
  for (const name of ["a.png", "b.png", "0017"]) write(name, PNG, folder);
  write("letter.docx", "PK\u0003\u0004", folder);
  write("notes.txt", "Hello", folder);
  const [row] = await readLabelled(write("in.csv", csv, folder));
  return row.attach?.map(({ name }) => name) ?? [];
}

test.each([
  ["question,image\nWho?,0017", ["0017"]],
  ["question,file\nWho?,0017", ["0017"]],
  ["question,image_1,image_2\nWho?,a.png,b.png", ["a.png", "b.png"]],
  ["question,file_name,image\nWho?,a.png,a.png", ["a.png"]],
  ["question,scan,image,image_url\nWho?,b.png,a.png,https://pictures.invalid/a.png", ["a.png", "b.png"]],
  ["question,attachments\nWho?,0", []],
  ["question,file\nWho?,notes.txt", []],
])("the files of %j", async (csv, names) => expect(await filesOf(csv)).toEqual(names));

test.each([
  ["question,attachment\nWho?,letter.docx", /letter.docx is not a JPEG/],
  ["question,attachment\nWho?,notes.txt", /notes.txt is not a JPEG/],
  ["document\nletter.docx", /letter.docx is not a JPEG/],
  ["question,image\nWho?,scans/0018", /no file scans\/0018/],
  ["question,context\nWho?,#REF!", /"context" is the error #REF!/],
])("%j is not asked without what it needs", (csv, message) => expect(filesOf(csv)).rejects.toThrow(message));

test("the pictures in a Parquet file are attached", async () => {
  const files = (await readLabelled(fixture("images.parquet"))).flatMap(({ attach }) => attach);
  expect(files.map(({ mediaType }) => mediaType)).toEqual(["image/png", "image/png"]);
  expect(files[0].sha256).not.toBe(files[1].sha256);
});
