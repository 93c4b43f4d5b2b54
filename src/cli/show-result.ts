import picocolors from "picocolors";
import type { Message } from "../core/model.js";
import { type Claim, type Evidence, type Result, type Span, UNASKED, type Usage } from "../core/result.js";
import { tidy } from "../pool/mean.js";
import { clip, counted, dollars, percent } from "../util/format.js";
import { display } from "../util/json.js";
import { sum } from "../util/lists.js";
import { bar, duration } from "./progress.js";
import { plain } from "./terminal.js";

const MOST_BARS = 10;
const LABEL_WIDTH = 48;
// Left to itself, picocolors also colours a pipe or a file, on Windows and wherever CI is set.
const colours = picocolors.createColors(process.stdout.isTTY === true && process.stdout.hasColors());

export function usageText({ calls, cachedCalls, inputTokens, reusedInputTokens, outputTokens, cost }: Usage): string {
  const cached = cachedCalls > 0 ? ` and ${counted(cachedCalls, "from the cache", "from the cache")}` : "";
  const reused = reusedInputTokens > 0 ? ` (${counted(reusedInputTokens, "reused", "reused")})` : "";
  const tokens =
    calls > 0 ? `, ${counted(inputTokens, "token")} in${reused}, ${counted(outputTokens, "out", "out")}` : "";
  return counted(calls, "call") + cached + tokens + (cost ? `, ${dollars(cost)}` : "");
}

/** A share below 1 is never rounded up to 100%. */
function chance(share: number): string {
  return share > 0.99 && share < 1 ? `${Math.floor(share * 1000) / 10}%` : share < 0.005 ? "0%" : percent(share);
}

function answerText(answer: unknown): string {
  if (typeof answer === "boolean") return answer ? "Yes" : "No";
  return plain(answer === null ? "(none)" : display(answer));
}

function bars(entries: { label: string; share: number; note?: string }[]): string[] {
  const labels = entries
    .map(({ label }) => label.replace(/\s+/g, " "))
    .map((text) => (text.length > LABEL_WIDTH ? `${text.slice(0, LABEL_WIDTH - 1)}…` : text));
  const width = Math.max(...labels.map(({ length }) => length));
  return entries.map(({ share, note = "" }, index) =>
    `  ${labels[index]?.padEnd(width)}  ${colours.cyan(bar(share, 24))} ${chance(share).padStart(5)} ${note}`.trimEnd(),
  );
}

/** `source` is the text that the places of claims and fields refer to. */
export function resultText(result: Result, milliseconds: number, source?: string): string {
  const { answer, confidence, scale, decision, certified, answerSet } = result;
  const heading = [
    ["Answer", colours.bold(answerText(answer))],
    [
      "Confidence",
      `${colours.bold(scale === "rank" ? confidence.toFixed(3) : chance(confidence))}${scale === "raw" ? "" : ` (${scale === "rank" ? "a rank, not a probability" : scale})`}`,
    ],
    decision && [
      "Decision",
      `${(decision === "accept" ? colours.green : colours.yellow)(decision)} (${certified ? "certified" : "not certified"})`,
    ],
    typeof result.mean === "number" && ["Mean", result.mean.toFixed(2)],
    result.escalated && ["Escalated", `to ${plain(result.model.escalate?.id ?? "")}`],
    answerSet && ["Answer set", answerSet.map(answerText).join(", ") || "(empty)"],
  ].flatMap((line) => (line ? [`${line[0]?.padEnd(11)} ${line[1]}`] : []));
  const footer = [
    result.claims ? claimsCount(result.claims) : basisText(result),
    `${usageText(result.usage)}, ${duration(milliseconds)}`,
  ];
  return [
    heading,
    result.claims ? claimLines(result.claims, source) : result.fields ? fieldBars(result, source) : answerBars(result),
    footer.map(colours.dim),
  ]
    .filter(({ length }) => length > 0)
    .map((lines) => lines.join("\n"))
    .join("\n\n");
}

/** What the confidence rests on. */
function basisText(result: Result): string {
  const { model, similar } = result;
  const asked = model.id === UNASKED ? "No model was asked" : askedText(result);
  return similar?.support == null
    ? asked
    : `${asked}; similar rows give this answer ${percent(similar.support)} of their support`;
}

function askedText({ agreed, evidence, method, stoppedEarly }: Result): string {
  const own = "probability that the model gave to its reply";
  if (method.pool === "likelihood") {
    const samples = `${agreed} of ${counted(evidence.length, "sample")} agreed, which is averaged with the ${own}`;
    return `${method.temperature === 0 ? `The ${own}` : samples} (${method.name})`;
  }
  const reader = typeof method.read === "string" ? method.read : "your reader";
  const stopped = stoppedEarly && method.read !== "stated" ? `, stopped early of ${method.n}` : "";
  return `${agreed} of ${counted(evidence.length, "variant")} agreed (${method.name}, read by ${reader}${stopped})`;
}

function answerBars({ distribution, noneOfThese, unanswered, method }: Result): string[] {
  const rest = distribution.slice(MOST_BARS);
  const backed = sum(distribution.map(({ probability }) => probability)) + noneOfThese;
  const others = [
    { label: `(${rest.length} more)`, share: sum(rest.map(({ probability }) => probability)) },
    { label: "(none of these)", share: noneOfThese },
    { label: "(no answer)", share: unanswered },
    { label: "(stated doubt)", share: method.read === "stated" ? tidy(1 - backed - unanswered) : 0 },
  ];
  const shown = distribution
    .slice(0, MOST_BARS)
    .map(({ answer, probability }) => ({ label: answerText(answer), share: probability }));
  return bars([...shown, ...others.filter(({ share }) => share > 1e-8)]);
}

function fieldBars({ fields = {} }: Result, source?: string): string[] {
  return bars(
    Object.entries(fields).map(([path, field]) => ({
      label: plain(`${path}: ${JSON.stringify(field.answer)}`),
      share: field.confidence,
      note: [
        field.counts === false ? "doesn't count" : field.decision,
        field.source === null ? "not in the source" : field.source && placeText(field.source, source),
      ]
        .filter(Boolean)
        .join(", "),
    })),
  );
}

function placeText({ start, end }: Span, source?: string): string {
  if (source === undefined || end > source.length) return `at character ${start + 1}`;
  const quoted = source.slice(start, end).replace(/\s+/g, " ");
  return `line ${source.slice(0, start).split("\n").length}: "${plain(clip(quoted, 160))}"`;
}

function claimsCount(claims: Claim[]): string {
  const supported = claims.filter(({ verdict }) => verdict === "supported").length;
  return claims.length === 0 ? "Nothing to check" : `${supported} of ${counted(claims.length, "claim")} supported`;
}

function claimLines(claims: Claim[], source?: string): string[] {
  return claims.flatMap(({ text, confidence, verdict, source: place, conflict }) => {
    const colour = verdict === "supported" ? colours.green : verdict === "contradicted" ? colours.red : colours.yellow;
    const places = [place && placeText(place, source), conflict && `but ${placeText(conflict, source)}`];
    return [
      `  ${chance(confidence).padStart(5)}  ${colour(verdict.replace("-", " ").padEnd(13))}  ${plain(text.replace(/\s+/g, " "))}`,
      ...places.flatMap((line) => (line ? " ".repeat(24) + colours.dim(line) : [])),
    ];
  });
}

export function messagesText(messages: Message[]): string {
  const shown = ({ role, content, attachments = [] }: Message) => {
    const files = attachments.map(({ name, mediaType }) => `[attached: ${name ?? mediaType}]\n`).join("");
    return (messages.length > 1 ? `[${role}] ` : "") + files + content;
  };
  const text = messages.map(shown).join("\n");
  return plain(text).replace(/^/gm, colours.dim("  │ "));
}

function readingText({ reading, problem, letterMass, stated, likelihood }: Evidence): string {
  if (reading.length === 0) return `no answer (${problem})`;
  const top = reading.toSorted((a, b) => b.probability - a.probability).slice(0, 5);
  const held = letterMass !== undefined && letterMass < 0.9 ? ` (the letters held ${percent(letterMass)})` : "";
  return (
    top
      .map(
        ({ answer, probability }) =>
          `${answer === null ? "(none of these)" : answerText(answer)} ${chance(probability)}`,
      )
      .join(", ") +
    held +
    (likelihood ? ` (the reply had a probability of ${chance(Math.exp(likelihood.log))})` : "") +
    (typeof stated === "string" ? ` (its own confidence was ${stated})` : "")
  );
}

export function explanationText({ steps, evidence }: Result): string {
  const by = (model?: string) => (model ? `, asked of ${plain(model)}` : "");
  const said = (reply: string | null) =>
    reply === null ? [] : [`  Reply: ${plain(reply.trim()).replaceAll("\n", "\n         ")}`];
  return [
    ...steps.map(({ purpose, model, messages, reply }) => [
      colours.bold(`Step: ${purpose}${by(model)}`),
      messagesText(messages),
      ...said(reply),
    ]),
    ...evidence.map((entry, index) => [
      colours.bold(`Variant ${index + 1}${by(entry.model)}`),
      messagesText(entry.messages),
      ...said(entry.reply),
      `  Read:  ${readingText(entry)}`,
    ]),
  ]
    .map((lines) => lines.join("\n"))
    .join("\n\n");
}
