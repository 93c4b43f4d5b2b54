import { logs } from "@opentelemetry/api-logs";
import { defined } from "../core/lists.js";
import type { Rating } from "../rater/rate-reply.js";
import { otlpExporter } from "./otlp.js";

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
  const logger = logs.getLogger("howsure");
  const hasProvider = Symbol.for("io.opentelemetry.js.api.logs") in globalThis;
  const exporter = hasProvider ? undefined : otlpExporter(env, onProblem);
  return {
    report(rating: Rating, { route, model, id }: Rated): void {
      const outcome =
        "error" in rating
          ? { "error.type": rating.code }
          : { "gen_ai.evaluation.score.value": rating.confidence, "gen_ai.evaluation.score.label": rating.decision };
      const about = { "gen_ai.response.id": id, "gen_ai.request.model": model, "http.route": route };
      const attributes = defined({ "gen_ai.evaluation.name": "howsure.confidence", ...outcome, ...about });
      if (exporter) exporter.add(EVENT, attributes);
      else logger.emit({ eventName: EVENT, attributes });
    },
    async flush(): Promise<void> {
      await (exporter?.flush() ?? Object(logs.getLoggerProvider()).forceFlush?.());
    },
  };
}
