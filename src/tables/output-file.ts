import { once } from "node:events";
import {
  closeSync,
  createReadStream,
  fstatSync,
  ftruncateSync,
  openSync,
  readdirSync,
  realpathSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { access, constants, rename } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { inputError, limitError, messageOf } from "../core/errors.js";
import { isRunning } from "../util/processes.js";

export interface Output {
  write(data: string | Uint8Array): Promise<void>;
  /** Puts the finished file in place. In an ordinary file, `prefix` goes before all that was written. */
  commit(prefix?: string): Promise<void>;
  /** Leaves the target as it was. Resolves to the path of what was written so far, if `keep` kept it. */
  abandon(keep?: boolean): Promise<string | undefined>;
}

/**
 * Writes beside `path` and renames at the end, so that an existing file is replaced only by a complete one. From its
 * first byte it is closed to whoever can't read one of the `inputs`, and with `isPrivate` to all but its owner.
 */
export async function openOutput(
  path: string | undefined,
  inputs: (string | undefined)[] = [],
  isPrivate = false,
): Promise<Output> {
  if (path === undefined || path === "-") return standardOutput();
  const existing = statSync(path, { throwIfNoEntry: false });
  if (existing?.isDirectory()) throw inputError(`${path} is a folder. Give -o a file's name.`);
  if (existing && !existing.isFile()) return fileOutput(path);
  let mode = (existing?.mode ?? 0o666) & (isPrivate ? 0o700 : 0o777);
  for (const input of inputs) {
    const read = input === "-" ? fstatSync(0) : input && statSync(input, { throwIfNoEntry: false });
    if (read && read.ino === existing?.ino && read.dev === existing.dev)
      throw inputError(`${path} is an input too. Give -o another name.`);
    // A pipe's own mode says nothing of what flows through it.
    if (read && (read.isFile() || read.isDirectory()))
      mode &= 0o700 | (read.mode & 0o040 ? 0o070 : 0) | (read.mode & 0o004 ? 0o007 : 0);
  }
  const target = existing ? realpathSync(path) : path;
  const partial = `${target}.${process.pid}.partial`;
  await access(dirname(target), constants.W_OK).catch((error) => {
    throw inputError(
      `Can't write ${path}: ${error.code === "ENOENT" ? "its folder doesn't exist" : messageOf(error)}.`,
    );
  });
  const file = fileOutput(partial, mode, path);
  return {
    write: file.write,
    async commit(prefix) {
      await file.commit();
      if (prefix) await prepend(prefix, partial, mode, path);
      await rename(partial, target);
      removeLeftovers(target);
    },
    async abandon(keep) {
      await file.abandon();
      if (!keep) rmSync(partial, { force: true });
      return keep ? partial : undefined;
    },
  };
}

/** Copies the file behind the prefix, a piece at a time, since it may be larger than memory. */
async function prepend(prefix: string, path: string, mode: number, name: string): Promise<void> {
  const copy = fileOutput(`${path}.copy`, mode, name);
  try {
    await copy.write(prefix);
    for await (const chunk of createReadStream(path)) await copy.write(chunk);
    await copy.commit();
    await rename(`${path}.copy`, path);
  } finally {
    await copy.abandon();
    rmSync(`${path}.copy`, { force: true });
  }
}

/** Each write is whole or undone before it returns, so a count of the rows written is true even when the disk fills. */
function fileOutput(path: string, mode?: number, name = path): Output {
  // The file is made at the first write, so that a run that is interrupted before it has anything leaves nothing.
  let descriptor: number | undefined;
  let length = 0;
  const close = () => {
    if (descriptor !== undefined) closeSync(descriptor);
    descriptor = undefined;
  };
  async function write(data: string | Uint8Array): Promise<void> {
    try {
      descriptor ??= openSync(path, "w", mode);
      writeFileSync(descriptor, data);
      length += Buffer.byteLength(data);
    } catch (error) {
      if (descriptor !== undefined && fstatSync(descriptor).isFile()) ftruncateSync(descriptor, length);
      throw limitError(`Can't write ${name}: ${messageOf(error)}.`);
    }
  }
  return { write, commit: () => write("").then(close), abandon: async () => void close() };
}

function standardOutput(): Output {
  return {
    async write(text) {
      if (!process.stdout.write(text)) await once(process.stdout, "drain");
    },
    commit: async () => undefined,
    abandon: async () => undefined,
  };
}

/** The partial files of runs that were stopped or killed. */
function removeLeftovers(target: string): void {
  for (const name of readdirSync(dirname(target))) {
    const [, stem, pid] = /^(.*)\.(\d+)\.partial$/.exec(name) ?? [];
    if (stem === basename(target) && !isRunning(Number(pid))) rmSync(join(dirname(target), name), { force: true });
  }
}

/** Runs `write`, and commits the file only if it succeeds. The path is checked first, so a bad path costs nothing. */
export async function writingTo<T>(
  path: string,
  inputs: (string | undefined)[],
  write: (output: Output) => Promise<T>,
): Promise<T> {
  const output = await openOutput(path, inputs);
  try {
    const result = await write(output);
    await output.commit();
    return result;
  } catch (error) {
    await output.abandon();
    throw error;
  }
}
