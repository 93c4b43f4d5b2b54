import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { inputError } from "../core/errors.js";
import { isRunning } from "../files/output-file.js";

/** Keeps a second process off a file. The lock of one that was killed is taken over at once. It returns the way to let go. */
export function takeLock(path: string): () => void {
  const lock = `${path}.lock`;
  const unlock = () => rmSync(lock, { force: true });
  const take = () => writeFileSync(lock, String(process.pid), { flag: "wx" });
  try {
    take();
  } catch (error) {
    if (Object(error).code !== "EEXIST") throw error;
    const holder = Number(readFileSync(lock, "utf8"));
    // In a container, each start may get the same id.
    if (holder > 0 && holder !== process.pid && isRunning(holder))
      throw inputError(
        `This review is already open, in process ${holder}. Use its page, or stop it. If that is no review, delete ${lock}.`,
      );
    unlock();
    take();
  }
  return unlock;
}
