/** Node.js's fetch gives up by itself when the headers, or the next part of the body, take this long. */
const FETCH_PATIENCE_MS = 300_000;

interface Dispatcher {
  dispatch(request: object, handler: unknown): boolean;
}

export function fetchFor(timeoutMs = 0): typeof fetch {
  if (!globalThis.process?.versions?.undici) return fetch;
  const send = timeoutMs >= FETCH_PATIENCE_MS ? patientFetch : fetch;
  // Unless a redirect is an error, Node.js copies each request's body in case of one, at a twentieth of all the work for a call.
  return (input, init) =>
    send(input, { ...init, redirect: "error" }).catch((error) => {
      if (error?.cause?.message !== "unexpected redirect") throw error;
      return Response.json({ error: { message: "The server redirects to another address." } }, { status: 307 });
    });
}

/** A fetch that leaves the waiting to its signal. It goes through the process's own dispatcher, which may be a proxy. */
const patientFetch: typeof fetch = (input, init) => {
  const { undici = "" } = process.versions;
  const name = Symbol.for(`undici.globalDispatcher.${Number.parseInt(undici, 10) >= 8 ? 2 : 1}`);
  const dispatcher: Dispatcher = {
    dispatch: (request, handler) =>
      (Reflect.get(globalThis, name) as Dispatcher).dispatch(
        { ...request, headersTimeout: 0, bodyTimeout: 0 },
        handler,
      ),
  };
  return fetch(input, { ...init, dispatcher } as RequestInit);
};
