import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from "prom-client";
import type { inboxFigures } from "../inbox/labels.js";
import type { Rating } from "../rater/rate-reply.js";

const SECONDS = [0.1, 0.3, 1, 3, 10, 30, 100];
const TENTHS = [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1];

export type Metrics = ReturnType<typeof createMetrics>;

export function createMetrics(backlog: () => number = () => 0, inbox?: () => ReturnType<typeof inboxFigures>) {
  const registry = new Registry();
  collectDefaultMetrics({ register: registry });
  const about = (name: string, help: string, ...labelNames: string[]) => {
    return { name: `howsure_${name}`, help, labelNames, registers: [registry] };
  };
  const requests = new Counter(about("requests_total", "Requests, by route and status.", "route", "status"));
  const seconds = new Histogram({ ...about("request_seconds", "Time to the last byte.", "route"), buckets: SECONDS });
  const active = new Gauge(about("active_requests", "Requests being answered."));
  const ratings = new Counter(about("ratings_total", "Replies, by decision, or by why they have no score.", "outcome"));
  const confidence = new Histogram({ ...about("confidence", "The confidences given."), buckets: TENTHS });
  const calls = new Counter(about("model_calls_total", "Calls behind the confidences given."));
  const dollars = new Counter(about("cost_dollars_total", "What those calls cost, where the price is known."));
  const waiting: Gauge = new Gauge({
    ...about("backlog", "Replies that have gone out and are still to be rated."),
    collect: () => waiting.set(backlog()),
  });
  let refresh: (() => Promise<void>) | undefined;
  if (inbox) {
    const inboxWaiting = new Gauge(about("inbox_waiting", "Exchanges that wait for a person."));
    const dropped = new Gauge(about("inbox_dropped", "Those that the store's limits deleted while they waited."));
    const audits = new Gauge(
      about("audit", "1 for the verdict that the inbox's labels give a profile.", "profile", "verdict"),
    );
    refresh = async () => {
      const figures = await inbox();
      if (!figures) return;
      inboxWaiting.set(figures.waiting);
      dropped.set(figures.dropped);
      audits.reset();
      for (const { profile, verdict: found } of figures.audits)
        for (const verdict of ["holds", "undecided", "broken"]) audits.set({ profile, verdict }, +(verdict === found));
    };
  }
  return {
    registry,
    async text(): Promise<string> {
      await refresh?.();
      return registry.metrics();
    },
    drifting: new Gauge(
      about("drift", "1 while the traffic clearly differs from what the profile saw.", "profile", "model"),
    ),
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
      dollars.inc(plain.usage.cost ?? 0);
      return rating;
    },
  };
}
