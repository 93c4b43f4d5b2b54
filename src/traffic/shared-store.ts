import { fileIdentity } from "./store-file.js";
import type { StoreLimits } from "./store-limits.js";
import { type Listener, StoreWriter } from "./store-writer.js";

interface Opened {
  writer: Promise<StoreWriter>;
  /** Whether it should be opened anew. */
  isStale(): boolean;
}

const REOPEN_MS = 5000;

/** An application may make its middleware anew for each request, and those must not each keep the file open. */
const OPENED = new Map<string, Opened>();

/** A store that is opened on first use, and again if that failed, or if its file has been deleted or moved since. */
export function sharedStore(path: string, limits: Partial<StoreLimits>, listener: Listener) {
  const key = JSON.stringify([path, limits]);

  async function close(): Promise<void> {
    const opened = OPENED.get(key);
    OPENED.delete(key);
    await opened?.writer.then((writer) => writer.close()).catch(() => undefined);
  }

  function reopen(): Opened {
    const opened = { writer: close().then(() => StoreWriter.open(path, limits, listener)), isStale: () => false };
    opened.writer
      .then(() => {
        const identity = fileIdentity(path);
        opened.isStale = () => fileIdentity(path) !== identity;
      })
      .catch(() => {
        const failedAt = Date.now();
        opened.isStale = () => Date.now() - failedAt > REOPEN_MS;
      });
    OPENED.set(key, opened);
    return opened;
  }

  async function open(): Promise<StoreWriter> {
    const opened = OPENED.get(key);
    return (opened && !opened.isStale() ? opened : reopen()).writer;
  }
  return { open, close };
}
