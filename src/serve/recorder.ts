import { HowsureError, inputError, messageOf, option } from "../core/errors.js";
import type { Rating } from "../rater/rate-reply.js";
import { sharedStore } from "../traffic/shared-store.js";
import { type Seen, toRecorded } from "../traffic/to-recorded.js";
import type { NamedProfile } from "./profiles.js";

export interface RecordOptions {
  /** A file that keeps each rated exchange, for `sample`, `review`, `tune` and `audit`. Each result then has an `id`. */
  record?: string;
  /** The oldest exchanges are deleted past this age. The store remembers it, and a new one keeps 30 days. */
  recordDays?: number;
  /** They are also deleted past this size, which is 1,000 MB in a new store. */
  recordMegabytes?: number;
}

export interface Recorder {
  /** Refuses a store that can never be written. A full disk may pass, so that only warns. */
  check(): Promise<void>;
  /** Names the profiles that are served, so that the inbox audits them. */
  serves(profiles: NamedProfile[]): void;
  begin(about: Pick<Seen, "route" | "replyId" | "options">, id?: string): Recording;
  close(): Promise<void>;
}

interface Recording {
  rated(record: Seen["record"]): void;
  /** Resolves to the rating with its id. It never rejects, so the reply always goes out. */
  end<T extends Rating>(rating: T, read?: () => Pick<Seen, "exchange" | "settings">): Promise<T>;
}

/** The cause may name the server's files, so it goes only to the log. */
const NOT_RECORDED = { code: "not-recorded", message: "This exchange could not be recorded. The log says why." };

const REMINDER_MS = 3_600_000;

export function createRecorder(options: RecordOptions, warn: (message: string) => void): Recorder | undefined {
  const { record: path, recordDays: days, recordMegabytes: megabytes } = options;
  if (path === undefined) {
    if (days === undefined && megabytes === undefined) return undefined;
    throw inputError(`A limit on what is recorded needs ${option("record")}.`);
  }
  if (typeof path !== "string" || !path) throw inputError(`${option("record")} takes the path of a file.`);
  if (days !== undefined && !(days > 0)) throw inputError(`${option("recordDays")} must be above 0.`);
  if (megabytes !== undefined && !(megabytes >= 1)) throw inputError(`${option("recordMegabytes")} must be 1 or more.`);

  const remind = reminder(warn);
  const tell = (error: unknown) =>
    remind(`Can't record to ${path} (${messageOf(error).replace(/\.$/, "")}). Replies still go out.`);
  let unread = 0;
  const remindOfUnread = reminder((message) => {
    warn(message);
    unread = 0;
  });
  function onUnread(count: number): void {
    unread += count;
    remindOfUnread(
      `The limits of ${path} are deleting exchanges that were waiting for a person: ${unread} since the last word of it. Read them sooner, or raise ${option("recordDays")} or ${option("recordMegabytes")}.`,
    );
  }
  const store = sharedStore(path, { days, megabytes }, { onLoss: tell, onUnread });
  let served: NamedProfile[] = [];
  async function open() {
    const writer = await store.open();
    writer.note(served);
    return writer;
  }

  return {
    serves(profiles) {
      served = profiles;
    },
    async check() {
      await open().catch((error) => {
        if (error instanceof HowsureError) throw error;
        if (/ENOSPC|EDQUOT|disk is full|disk I\/O/.test(messageOf(error))) return tell(error);
        const cause = error.code === "ENOENT" ? "its folder doesn't exist" : messageOf(error);
        throw inputError(`Can't record to ${path}: ${cause}.`);
      });
    },
    begin(about, id = crypto.randomUUID()) {
      let record: Seen["record"];
      return {
        rated(its) {
          record = its;
        },
        async end(rating, read) {
          const plain: Rating = rating;
          try {
            await (await open()).add(toRecorded({ ...about, ...read?.(), id, rating, record }));
            return { ...rating, id };
          } catch (error) {
            tell(error);
            return { ...rating, id, ...("warnings" in plain && { warnings: [...plain.warnings, NOT_RECORDED] }) };
          }
        },
      };
    },
    close: store.close,
  };
}

/** Says a message, and then keeps quiet for a while. */
export function reminder(say: (message: string) => void): (message: string) => void {
  let lastSaid = -Infinity;
  return (message) => {
    if (Date.now() - lastSaid <= REMINDER_MS) return;
    lastSaid = Date.now();
    say(message);
  };
}
