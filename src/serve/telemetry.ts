import { logs } from "@opentelemetry/api-logs";
import type { LogRecordExporter } from "@opentelemetry/sdk-logs";
import type { Rating } from "../rater/rate-reply.js";
import { defined } from "../util/lists.js";

/** Which reply a score belongs to. */
export interface Rated {
  route: string;
  model: string;
  /** The id that the upstream gave the reply. */
  id?: string;
}

const EVENT = "gen_ai.evaluation.result";

/**
 * Reports each score as OpenTelemetry's event for an evaluation, without any text of the conversation. It goes to the
 * process's own logger provider if one is set up, and otherwise to the collector that the usual variables name, if any.
 */
export function createTelemetry(env: NodeJS.ProcessEnv, onProblem: (message: string) => void) {
  const hasProvider = Symbol.for("io.opentelemetry.js.api.logs") in globalThis;
  const hasCollector = env.OTEL_EXPORTER_OTLP_LOGS_ENDPOINT || env.OTEL_EXPORTER_OTLP_ENDPOINT;
  const isOff = env.OTEL_SDK_DISABLED === "true" || env.OTEL_LOGS_EXPORTER === "none";
  const provider =
    hasCollector && !isOff && !hasProvider ? exporting(onProblem) : Promise.resolve(logs.getLoggerProvider());
  return {
    report(rating: Rating, { route, model, id }: Rated): void {
      const outcome =
        "error" in rating
          ? { "error.type": rating.code }
          : { "gen_ai.evaluation.score.value": rating.confidence, "gen_ai.evaluation.score.label": rating.decision };
      const about = { "gen_ai.response.id": id, "gen_ai.request.model": model, "http.route": route };
      const attributes = defined({ "gen_ai.evaluation.name": "howsure.confidence", ...outcome, ...about });
      provider.then((ready) => ready.getLogger("howsure").emit({ eventName: EVENT, attributes }));
    },
    async flush(): Promise<void> {
      // A failure to send has been reported already.
      await Object(await provider)
        .forceFlush?.()
        ?.catch(() => undefined);
    },
  };
}

/** OpenTelemetry's own exporter, which reads its settings from the environment. It is loaded only where it is used. */
async function exporting(onProblem: (message: string) => void) {
  const { OTLPLogExporter } = await import("@opentelemetry/exporter-logs-otlp-http");
  const { detectResources, envDetector, resourceFromAttributes } = await import("@opentelemetry/resources");
  const { BatchLogRecordProcessor, LoggerProvider } = await import("@opentelemetry/sdk-logs");
  const named = detectResources({ detectors: [envDetector] });
  return new LoggerProvider({
    resource: resourceFromAttributes({ "service.name": "howsure" }).merge(named),
    processors: [new BatchLogRecordProcessor({ exporter: reporting(new OTLPLogExporter(), onProblem) })],
  });
}

/** The same exporter, which says when it begins to fail. */
function reporting(exporter: LogRecordExporter, onProblem: (message: string) => void): LogRecordExporter {
  let isFailing = false;
  return {
    export: (records, done) =>
      exporter.export(records, (result) => {
        // Only the code is shown, since a message may quote a header or the address.
        const { code, name } = Object(result.error);
        if (result.error && !isFailing) onProblem(`Scores don't reach the OpenTelemetry collector (${code ?? name}).`);
        isFailing = Boolean(result.error);
        done(result);
      }),
    forceFlush: () => exporter.forceFlush(),
    shutdown: () => exporter.shutdown(),
  };
}
