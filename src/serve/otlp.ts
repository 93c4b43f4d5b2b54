import { networkCause } from "../core/errors.js";

type Attributes = Record<string, string | number | undefined>;

const MOST_WAITING = 2048;
const TIMEOUT_MS = 10_000;

const wireAttributes = (attributes: Attributes) =>
  Object.entries(attributes).map(([key, value]) => ({
    key,
    value: typeof value === "number" ? { doubleValue: value } : { stringValue: value },
  }));

/** The form `a=1,b=2` that OpenTelemetry's variables have. */
function pairsIn(text = ""): Record<string, string> {
  const query = text.replaceAll("+", "%2B").replaceAll("&", "%26").replaceAll(",", "&");
  return Object.fromEntries([...new URLSearchParams(query)].map(([name, value]) => [name.trim(), value.trim()]));
}

/** Posts events to the collector that the environment names, as OTLP in JSON. Undefined if it names none. */
export function otlpExporter(env: NodeJS.ProcessEnv, onProblem: (message: string) => void) {
  const base = env.OTEL_EXPORTER_OTLP_ENDPOINT?.replace(/\/+$/, "");
  const url = env.OTEL_EXPORTER_OTLP_LOGS_ENDPOINT || (base && `${base}/v1/logs`);
  if (!url || env.OTEL_SDK_DISABLED === "true" || env.OTEL_LOGS_EXPORTER === "none") return undefined;
  const given = pairsIn(env.OTEL_EXPORTER_OTLP_LOGS_HEADERS ?? env.OTEL_EXPORTER_OTLP_HEADERS);
  const headers = { ...given, "content-type": "application/json" };
  const named = env.OTEL_SERVICE_NAME && { "service.name": env.OTEL_SERVICE_NAME };
  const attributes = wireAttributes({ "service.name": "howsure", ...pairsIn(env.OTEL_RESOURCE_ATTRIBUTES), ...named });
  const waiting: object[] = [];
  let sending: Promise<void> | undefined;
  let isFailing = false;

  async function post(logRecords: object[]): Promise<string | undefined> {
    const resourceLogs = [{ resource: { attributes }, scopeLogs: [{ scope: { name: "howsure" }, logRecords }] }];
    const sent = { method: "POST", headers, body: JSON.stringify({ resourceLogs }), redirect: "manual" } as const;
    const response = await fetch(url as string, { ...sent, signal: AbortSignal.timeout(TIMEOUT_MS) });
    await response.body?.cancel();
    return response.ok ? undefined : `status ${response.status}`;
  }

  /** One post is in flight at a time, and what comes meanwhile goes together in the next. */
  async function sendAll(): Promise<void> {
    while (waiting.length > 0) {
      // Only a network's own cause is shown, since other messages may quote a header or the address.
      const problem = await post(waiting.splice(0)).catch((error) => (error.cause ? networkCause(error) : error.name));
      if (problem && !isFailing) onProblem(`Scores don't reach the OpenTelemetry collector (${problem}).`);
      isFailing = Boolean(problem);
    }
    sending = undefined;
  }

  return {
    add(eventName: string, fields: Attributes): void {
      if (waiting.length < MOST_WAITING)
        waiting.push({ timeUnixNano: `${Date.now()}000000`, eventName, attributes: wireAttributes(fields) });
      sending ??= sendAll();
    },
    flush: async () => sending,
  };
}
