import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from "prom-client";
import type { Rating } from "../methods/rate-reply.js";

export function createMetrics() {
  const registry = new Registry();
  const registers = [registry];
  collectDefaultMetrics({ register: registry });
  const requests = new Counter({
    name: "howsure_requests_total",
    help: "Requests, by route and status.",
    labelNames: ["route", "status"],
    registers,
  });
  const seconds = new Histogram({
    name: "howsure_request_seconds",
    help: "Time to the last byte.",
    labelNames: ["route"],
    buckets: [0.1, 0.3, 1, 3, 10, 30, 100],
    registers,
  });
  const active = new Gauge({ name: "howsure_active_requests", help: "Requests being answered.", registers });
  const ratings = new Counter({
    name: "howsure_ratings_total",
    help: "Replies, by decision, or by why they have no score.",
    labelNames: ["outcome"],
    registers,
  });
  const confidence = new Histogram({
    name: "howsure_confidence",
    help: "The confidences given.",
    buckets: [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1],
    registers,
  });
  const calls = new Counter({
    name: "howsure_model_calls_total",
    help: "Calls behind the confidences given.",
    registers,
  });
  return {
    registry,
    /** Returns the function to call when the request is over. */
    startRequest(route: string): (status: number) => void {
      const stopTimer = seconds.startTimer({ route });
      active.inc();
      return (status) => {
        stopTimer();
        active.dec();
        requests.inc({ route, status });
      };
    },
    record<T extends Rating>(rating: T): T {
      const plain: Rating = rating;
      ratings.inc({ outcome: "error" in plain ? plain.code : (plain.decision ?? "scored") });
      if ("error" in plain) return rating;
      confidence.observe(plain.confidence);
      calls.inc(plain.usage.calls);
      return rating;
    },
  };
}
