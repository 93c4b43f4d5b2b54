import { inputError, option } from "../../core/errors.js";
import type { Api } from "../../core/model.js";

type HeaderSet = Record<string, string>;

const NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const UNPRINTABLE = /[^\t\x20-\x7e]/;
/** These hold lists, so a second value adds to the first. */
const LISTS = /^(?:anthropic|openai)-beta$/;

/** Reads lines of the form "Name: value". No message quotes one, since it may be a key. */
export function parseHeaders(lines: string | string[]): HeaderSet {
  const each = [lines].flat().map((line) => {
    const colon = line.indexOf(":");
    if (colon < 1) throw inputError(`${option("header")} takes a name and a value, as in "X-Team: blue".`);
    return { [line.slice(0, colon).trim()]: line.slice(colon + 1).trim() };
  });
  return layered(...each);
}

export function checkHeaders(headers: HeaderSet): void {
  if (Object.entries(headers).some(([name, value]) => !NAME.test(name) || UNPRINTABLE.test(String(value).trim())))
    throw inputError("A header holds a line break or a character that no header has. Copy it again.");
}

/** Lays each set over those before it, whatever the case of the names. */
export function layered(...sets: (HeaderSet | false | undefined)[]): HeaderSet {
  const all = new Map<string, string>();
  for (const [spelled, value] of sets.flatMap((set) => Object.entries(set || {}))) {
    const name = spelled.toLowerCase();
    all.set(name, LISTS.test(name) && all.has(name) ? `${all.get(name)},${value}` : value);
  }
  return Object.fromEntries(all);
}

export function holdsKey(headers: HeaderSet = {}): boolean {
  return Object.keys(headers).some((name) => /^(?:authorization|(?:x-)?api-key)$/i.test(name));
}

/** The ways in which a server may take its key, likeliest first. vLLM has Messages, and takes only a bearer token. */
export function keyHeaders(key: string, api: Api, isAzure: boolean): HeaderSet[] {
  const bearer = { authorization: `Bearer ${key}` };
  if (api === "messages") return [{ "x-api-key": key }, bearer];
  return isAzure ? [{ "api-key": key }, bearer] : [bearer];
}

/** Hides each secret in a text. A server may echo one without its "Bearer", or as it stands in a URL or in JSON. */
export function redacting(secrets: string[]): (text: string) => string {
  const forms = secrets
    .flatMap((secret) => [secret, secret.replace(/^(?:Bearer|Basic|Token) +/i, "")])
    .filter((secret) => secret.length >= 6)
    .flatMap((secret) => {
      const inJson = JSON.stringify(secret).slice(1, -1);
      return [secret, encodeURIComponent(secret), inJson, inJson.replaceAll("/", "\\/")];
    })
    .sort((a, b) => b.length - a.length);
  return (text) => forms.reduce((clean, secret) => clean.replaceAll(secret, "[key]"), text);
}
