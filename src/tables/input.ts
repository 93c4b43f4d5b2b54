import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { ReadableStream, TextDecoderStream } from "node:stream/web";
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { inputError, messageOf, option } from "../core/errors.js";
import { DATABASE_SIGNATURE, isOpenDatabase } from "../util/databases.js";
import type { Json } from "../util/json.js";

/** A file that can be read more than once. */
export interface Input {
  name: string;
  bytes(): Readable;
}

const ENCODINGS = "Usual encodings are windows-1252, windows-1251, utf-16, shift_jis, gbk and euc-kr.";
const CHUNK_BYTES = 65_536;

/** "-" is standard input. */
export async function openInput(path: string | Input): Promise<Input> {
  if (typeof path !== "string") return path;
  const found =
    path === "-"
      ? undefined
      : await stat(path).catch((error) => {
          throw inputError(
            error.code === "ENOENT" ? `There is no file ${path}.` : `Can't read ${path}: ${messageOf(error)}`,
          );
        });
  if (found?.isDirectory()) throw inputError(`${path} is a folder. Give a file.`);
  if (found?.isFile()) return { name: path, bytes: () => bytesOf(path) };
  if (!found && process.stdin.isTTY) throw inputError('"-" reads standard input, and nothing is piped in.');
  // A pipe can be read only once, so it is kept.
  const whole = await buffer(found ? createReadStream(path) : process.stdin);
  return { name: found ? path : "standard input", bytes: () => Readable.from(chunksOf(whole)) };
}

/** A database that is in use shows only what it is. SQLite must read the rest. */
function bytesOf(path: string): Readable {
  return isOpenDatabase(path) ? Readable.from([Buffer.from(DATABASE_SIGNATURE)]) : createReadStream(path);
}

function* chunksOf(whole: Buffer): Generator<Buffer> {
  for (let start = 0; start < whole.length; start += CHUNK_BYTES) yield whole.subarray(start, start + CHUNK_BYTES);
}

/** The input's text in chunks. A code page is never guessed, since a wrong guess would change the questions in silence. */
export async function* textOf(input: Input, named?: string): AsyncGenerator<string> {
  const encoding = getBOMEncoding(await buffer(input.bytes().take(1))) ?? named ?? "utf-8";
  try {
    yield* ReadableStream.from(input.bytes()).pipeThrough(new TextDecoderStream(encoding, { fatal: true }));
  } catch (error) {
    const { code } = Object(error);
    if (code === "ERR_ENCODING_NOT_SUPPORTED") throw inputError(`There is no encoding "${encoding}". ${ENCODINGS}`);
    throw code === "ERR_ENCODING_INVALID_ENCODED_DATA" ? notText(input, encoding) : error;
  }
}

export function notText({ name }: Input, encoding = "utf-8"): Error {
  return inputError(
    `${name} is not ${encoding.toUpperCase()} text. Save it as UTF-8 ("CSV UTF-8" in Excel), or name a table's encoding with ${option("encoding")}. ${ENCODINGS}`,
  );
}

export async function joinChunks(chunks: AsyncIterable<string>, limit = Infinity): Promise<string> {
  let text = "";
  for await (const chunk of chunks) {
    text += chunk;
    if (text.length >= limit) break;
  }
  return text;
}

/** A small file's text, with plain line breaks. */
export async function readText(path: string | Input): Promise<string> {
  return (await joinChunks(textOf(await openInput(path)))).replace(/\r\n?/g, "\n");
}

export async function readJson(path: string | Input): Promise<Json> {
  return parseJson(await readText(path), nameOf(path));
}

export function nameOf(source: string | Input): string {
  return typeof source === "string" ? source : source.name;
}

export function parseJson(text: string, name: string): Json {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw inputError(`${name} is not valid JSON: ${messageOf(error)}`);
  }
}
