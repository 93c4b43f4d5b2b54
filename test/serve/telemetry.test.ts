import { afterEach, expect, test, vi } from "vitest";
import { createTelemetry } from "../../src/serve/telemetry.js";
import { serve } from "../support/serve-for-test.js";
import { refusing } from "../support/server.js";

afterEach(() => vi.unstubAllEnvs());

test("a collector that refuses the scores is reported once, by its status alone", async () => {
  const [collector, problems] = [await serve(() => refusing(403, "secret-1 is wrong")), []];
  vi.stubEnv("OTEL_EXPORTER_OTLP_ENDPOINT", new URL(collector.url).origin);
  vi.stubEnv("OTEL_SERVICE_NAME", "tickets");
  const telemetry = createTelemetry(process.env, (problem) => problems.push(problem));
  for (const confidence of [0.5, 0.7]) {
    telemetry.report({ confidence }, { route: "/v1/ask", model: "m" });
    await telemetry.flush();
  }
  expect([problems, collector.requests.length]).toEqual([["Scores don't reach the OpenTelemetry collector (403)."], 2]);
  expect(collector.requests[0].body.resourceLogs[0].resource.attributes).toEqual([
    { key: "service.name", value: { stringValue: "tickets" } },
  ]);
});
