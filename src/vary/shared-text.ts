import { CACHEABLE_TOKENS, estimateInput, estimateTokens } from "../calls/wrap-model.js";
import { CACHE_MARKS, type Message } from "../core/model.js";
import type { VaryPlan } from "../core/plan.js";
import type { Question, Variant } from "../core/question.js";
import { rulesOf } from "../profiles/versions.js";
import type { Prompts } from "../prompts/versions.js";
import { at, sum } from "../util/lists.js";

/** Examples, a question or a format of fewer characters cost little to repeat, so they stay where the template has them. */
const WORTH_MOVING = 600;
/** Providers take four marks, and one is for the system prompt. */
const MOST_MARKS = 3;

/** The parts of a prompt that can be the same in every variant, each as it would be shown. */
export interface SharedParts {
  instruction: string;
  examples: string;
  context: string;
  question: string;
  format: string;
}

/** Older profiles and published methods depend on their exact text. Only those methods keep no references. */
export function mayRearrange(plan: VaryPlan, prompts: Prompts): boolean {
  return rulesOf(prompts).movesSharedText && plan.keepsReferences;
}

function tokensBefore({ history, attachments, tools }: Question): number {
  return estimateInput({ messages: [...history, { role: "user", content: "", attachments }], tools: tools?.offered });
}

/**
 * Every prompt cache matches from the first token. So where the variants share enough to be cached, that goes before
 * their templates. This gives the paragraphs that do, in order, by the part that they come from.
 */
export function sharedOpening(
  question: Question,
  parts: SharedParts,
  plan: VaryPlan,
  prompts: Prompts,
): Partial<SharedParts & { lead: string }> {
  const ifLong = (text: string) => (text.length >= WORTH_MOVING ? text : "");
  const opening = {
    instruction: parts.instruction,
    examples: plan.vary.some((name) => String(name).startsWith("example-")) ? "" : ifLong(parts.examples),
    context: parts.context,
    question: plan.wording ? "" : ifLong(parts.question),
    format: ifLong(parts.format),
  };
  const moved = sum(Object.values(opening).map(estimateTokens));
  if (tokensBefore(question) + moved < CACHEABLE_TOKENS) return {};
  // Responses takes no mark on a turn of the assistant, so a conversation needs some shared text after its last one.
  const endsInMark = moved > 0 || question.attachments?.length || question.history.at(-1)?.role === "system";
  return endsInMark ? opening : { lead: prompts.nextRequest };
}

/** Where other prompts may part from this opening: the rows of a file after what they share, and variants at its end. */
export function marksIn(opening: string, { context, sharedContext = "" }: Question, prompts: Prompts): number[] {
  const start = context ? opening.indexOf(prompts.context(context)) : -1;
  const isShared = start >= 0 && sharedContext !== "" && context?.startsWith(sharedContext);
  const ends = [
    start,
    isShared ? start + prompts.context(sharedContext).length : start + prompts.context(context ?? "").length,
  ];
  return [...(start >= 0 ? ends : []), opening.length];
}

/** The variant's messages with these marks, less those that follow too little text to be cached or add too little. */
export function withMarks(question: Question, last: Message, ends: number[]): Message[] {
  const before = tokensBefore(question);
  const marks = ends
    .filter((end) => before + estimateTokens(last.content.slice(0, end)) >= CACHEABLE_TOKENS)
    .filter((end) => end > 0 || last.attachments?.length)
    .filter((end, index, all) => (all[index + 1] ?? Infinity) > end + "\n\n".length)
    .slice(-MOST_MARKS);
  const { history, tools } = question;
  // The system prompt is shared by other questions too, unless nothing after the conversation can take a mark.
  const place = history.findLastIndex(({ role }) => role === "system" || (role === "user" && marks.length === 0));
  const isLong =
    place >= 0 && estimateInput({ messages: history.slice(0, place + 1), tools: tools?.offered }) >= CACHEABLE_TOKENS;
  const marked = (message: Message, at: number[]) => (at.length > 0 ? { ...message, [CACHE_MARKS]: at } : message);
  return [
    ...history.map((message, index) => marked(message, isLong && index === place ? [message.content.length] : [])),
    marked(last, marks),
  ];
}

/**
 * Settles the marks once all the variants are known. A write to the cache costs extra, so a prompt that each model gets
 * once has none. The others are also marked where they part, which covers a user's own templates.
 */
export function settleMarks(question: Question, variants: Variant[], plan: VaryPlan, prompts: Prompts): Variant[] {
  const lasts = variants.map(({ messages }) => at(messages, messages.length - 1));
  const isReused = variants.length > plan.members && !plan.stopsAtOne;
  const common = commonEnd(
    lasts.map(({ content }) => content),
    mayRearrange(plan, prompts),
  );
  return variants.map((variant, index) => {
    const { [CACHE_MARKS]: own = [], ...last } = at(lasts, index);
    const ends = own.length === 0 || common >= at(own, own.length - 1) + WORTH_MOVING ? [...own, common] : own;
    return { ...variant, messages: isReused ? withMarks(question, last, ends) : [...question.history, last] };
  });
}

/** Some servers join a message's parts with a line break, so a text is split only after one, and only if it may change. */
function commonEnd(texts: string[], maySplit: boolean): number {
  const first = texts[0] ?? "";
  if (texts.every((text) => text === first)) return first.length;
  let end = 0;
  for (const line of maySplit ? first.split(/(?<=\n)/) : []) {
    if (!line.endsWith("\n") || !texts.every((text) => text.startsWith(line, end))) break;
    end += line.length;
  }
  return end;
}
