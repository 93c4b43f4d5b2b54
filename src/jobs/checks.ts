import type { Result, Span } from "../core/result.js";
import type { GradedAnswer } from "../records/run.js";
import { clip } from "../util/format.js";

/** How much of the source is kept on each side of a field's value. */
const MARGIN = 30;

/** The span with some whole characters on each side, and a mark where the source goes on. */
function around(source: string, { start, end }: Span, margin: number): string {
  if (margin === 0) return source.slice(start, end);
  const characters = new Intl.Segmenter().segment(source);
  const [from = 0, to] = [start - margin, end + margin].map((index) => characters.containing(index)?.index);
  return `${from > 0 ? "…" : ""}${source.slice(from, to)}${to === undefined ? "" : "…"}`;
}

/** A result's claims, or the places of its fields, with their passages quoted, since a saved run holds no context. */
export function checksOf({ claims, fields = {} }: Result, source = ""): GradedAnswer["checks"] {
  const quoted = (spans: (Span | null | undefined)[], margin: number) =>
    spans.flatMap((span) => (span ? clip(around(source, span, margin), 400) : []));
  if (claims)
    return claims.map(({ text, confidence, verdict, source, conflict }) => ({
      text,
      confidence,
      verdict,
      passages: quoted([source, conflict], 0),
    }));
  const located = Object.entries(fields).filter(([, field]) => field.source !== undefined);
  const checks = located.map(([path, { answer, confidence, source }]) => ({
    text: `${path}: ${JSON.stringify(answer)}`,
    confidence,
    verdict: source ? "supported" : "not in the source",
    passages: quoted([source], MARGIN),
  }));
  return checks.length > 0 ? checks : undefined;
}
