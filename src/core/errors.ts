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

  constructor(
    readonly code: ErrorCode,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

export function inputError(message: string): HowsureError {
  return new HowsureError("input", message);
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
