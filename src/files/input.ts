import { isAscii } from "node:buffer";
import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import iconv from "iconv-lite";
import { chardet } from "jschardet";
import { inputError, messageOf, option } from "../core/errors.js";
import type { Json } from "../core/json.js";

/** A file that can be read more than once. */
export interface Input {
  name: string;
  bytes(): Readable;
}

/** What Excel and Windows save text as. With every encoding allowed, short files are guessed wrong. */
const ENCODINGS = "utf-8 utf-8-sig utf-16 utf-16-le utf-16-be cp1252 cp1251 cp932 gb18030 cp949".split(" ");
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
  if (found?.isFile()) return { name: path, bytes: () => createReadStream(path) };
  if (!found && process.stdin.isTTY) throw inputError('"-" reads standard input, and nothing is piped in.');
  // A pipe can be read only once, so it is kept.
  const whole = await buffer(found ? createReadStream(path) : process.stdin);
  return { name: found ? path : "standard input", bytes: () => Readable.from(chunksOf(whole)) };
}

function* chunksOf(whole: Buffer): Generator<Buffer> {
  for (let start = 0; start < whole.length; start += CHUNK_BYTES) yield whole.subarray(start, start + CHUNK_BYTES);
}

/** The input's text in chunks, each time it is called. */
export async function textOf(input: Input, encoding?: string): Promise<() => AsyncIterable<string>> {
  const name = encoding ?? (await guessEncoding(input));
  if (!iconv.encodingExists(name))
    throw inputError(
      `${input.name} is not text that can be read (encoding: ${name}). Save it as UTF-8, or name its encoding with ${option("encoding")}.`,
    );
  return () => input.bytes().compose(iconv.decodeStream(name) as never);
}

async function guessEncoding(input: Input): Promise<string> {
  const detector = new chardet.UniversalDetector({ includeEncodings: ENCODINGS });
  // Plain ASCII reads alike in all of them, and a long run of it would use up all that the detector looks at.
  for await (const chunk of input.bytes()) if (!isAscii(chunk) || chunk.includes(0)) detector.feed(chunk);
  return String(detector.close().encoding).replace(/-SIG$/, "");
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
  return (await joinChunks((await textOf(await openInput(path)))())).replace(/\r\n?/g, "\n");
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
