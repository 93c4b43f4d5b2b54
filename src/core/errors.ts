import type { Usage } from "./usage.js";

export type ErrorCode =
  /** The question, a setting or a file is wrong. */
  | "input"
  /** One call failed for good. Other questions may still work. */
  | "call-failed"
  /** No call can work: a bad key, a spent quota, a model that can't be loaded. */
  | "model-unavailable"
  /** The method needs something that the model doesn't offer. */
  | "unsupported"
  /** The run used up its calls, or most replies hit the token limit. */
  | "limit";

/** An expected failure. Its message gives the cause and the fix. */
export class HowsureError extends Error {
  override readonly name = "HowsureError";
  /** What the question's calls had used by the time that it failed. */
  declare usage?: Usage;

  constructor(
    readonly code: ErrorCode,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

const errorOf = (code: ErrorCode) => (message: string, cause?: unknown) =>
  new HowsureError(code, message, cause === undefined ? undefined : { cause });

export const inputError = errorOf("input");
export const failedCall = errorOf("call-failed");
export const unavailable = errorOf("model-unavailable");
export const unsupported = errorOf("unsupported");
export const limitError = errorOf("limit");

/** For `catch`, where a refusal only means that there is no result. Any other error is a bug, and goes on. */
export function ifRefused(error: unknown): undefined {
  if (!(error instanceof HowsureError)) throw error;
}

/** The code of any error. One that is no `HowsureError` came from a user's own model or function. */
export function codeOf(error: unknown): ErrorCode {
  return error instanceof HowsureError ? error.code : "call-failed";
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Why a `fetch` failed. Its own message is always "fetch failed". */
export function networkCause(error: unknown): string {
  const cause = error instanceof Error ? (error.cause as { code?: string; message?: string } | undefined) : undefined;
  return cause?.code ?? cause?.message ?? messageOf(error);
}

/** Text short enough to quote in a message. */
export function quote(value: unknown): string {
  const text = typeof value === "string" ? value : String(JSON.stringify(value));
  return JSON.stringify(text.length > 60 ? `${text.slice(0, 57)}...` : text);
}

/** How messages speak of options. The library, the command line and each HTTP route have their own. */
export interface Wording {
  option(name: string): string;
  advice(library: string, commandLine: string): string;
}

const LIBRARY: Wording = { option: (name) => `\`${name}\``, advice: (library) => library };

let current = (): Wording => LIBRARY;

/** Puts a door's wording before the others'. `inUse` gives it while the work in hand came through that door. */
export function addWording(inUse: () => Wording | undefined): void {
  const others = current;
  current = () => inUse() ?? others();
}

/** An option as whoever reads the message would set it. */
export function option(name: string): string {
  return current().option(name);
}

/** Of two ways to give the same advice, the one for whoever is reading. */
export function advice(library: string, commandLine: string): string {
  return current().advice(library, commandLine);
}

/** Runs `read`, and puts the place before what it complains of. */
export function naming<T>(place: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw inputError(`${place}: ${messageOf(error)}`);
  }
}
