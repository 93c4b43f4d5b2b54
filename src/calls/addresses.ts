// A remote model's id is `name@https://host/path`. Some gateways put a key in that path, and ids go into results and files.
import { fingerprint } from "../util/random.js";

const ORDINARY_PATH = /^(?:\/(?:api|openai|anthropic|inference|v\d(?:alpha|beta)?\d?|~[\da-f]{8}))*\/?$/;

const WHOLE_IDS = new Map<string, string>();

/** The id, or the address, with a hash in place of any path that might hold a key. */
export function concealed(id: string): string {
  const shown = id.replace(/(https?:\/\/[^/#]*)([^#]*)/, (all, origin, path) =>
    ORDINARY_PATH.test(path) ? all : `${origin}/~${fingerprint(path).slice(0, 8)}`,
  );
  if (shown !== id) WHOLE_IDS.set(shown, id);
  return shown;
}

/** The id before it was concealed, only for hashing: cache keys and profiles were made from that. */
export function wholeId(id: string): string {
  return WHOLE_IDS.get(id) ?? id;
}
