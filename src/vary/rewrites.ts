import type { Session } from "../calls/session.js";
import { afterThinking } from "../calls/thinking.js";
import { failedCall, option } from "../core/errors.js";
import { LIKELY_REPLY } from "../core/model.js";
import type { WordingPlan } from "../core/plan.js";
import { at } from "../util/lists.js";
import { isEnglish } from "./english.js";
import { keepsNumbers } from "./protect.js";

/** A text to rewrite, and which variant it belongs to. */
export interface Draft {
  index: number;
  text: string;
}

const TRIES = 3;
const TEMPERATURE = 0.7;
/** A refusal in plain text, which would otherwise be asked in the question's place. */
const REFUSES =
  /^.{0,40}\b(?:I (?:can(?:not|['’]t)|won['’]t|will not)|I(?:['’]m| am) (?:unable|not able))\b.{0,20}\b(?:help|assist|comply|fulfil|rephrase|reword|rewrite|paraphrase|translate|provide|do that)/i;

/**
 * Has the model rewrite each draft, in one batch. A rewrite that is unusable, or that loses a number, is drawn again;
 * after three tries the draft stays as it was. `round` tells apart the rewrites of one variant.
 */
export async function rewrite(
  kind: "paraphrase" | "backtranslate",
  drafts: Draft[],
  round: string,
  wording: WordingPlan,
  session: Session,
): Promise<string[]> {
  const done = new Map<number, string>();
  for (let attempt = 0; attempt < TRIES; attempt++) {
    const pending = drafts.filter(({ index }) => !done.has(index));
    const use = `${kind} ${round} ${attempt}`;
    const rewritten = await (kind === "paraphrase"
      ? transform(pending, () => session.prompts.paraphrase, use, session)
      : backtranslate(pending, use, wording, session));
    for (const { index, text } of rewritten) {
      const original = pending.find((draft) => draft.index === index)?.text ?? "";
      // A small model often answers a question that it was to reword.
      const stillAsks = !/[?？]/.test(original) || /[?？]/.test(text);
      if (REFUSES.test(text) && !REFUSES.test(original)) continue;
      if (!wording.protect || (stillAsks && keepsNumbers(original, text))) done.set(index, text);
    }
  }
  if (drafts.length - done.size > 1 && wording.mustDiffer) {
    throw failedCall(
      `The model could not rewrite the question, and at temperature 0 its copies would agree whatever the answer. Use another ${option("rewriter")}, or raise ${option("temperature")}.`,
    );
  }
  if (done.size < drafts.length) {
    session.warn(
      "rewrite-failed",
      "Some rewrites were empty, refused, cut off, no longer a question or short of a number, so those variants keep their wording.",
    );
  }
  return drafts.map(({ index, text }) => done.get(index) ?? text);
}

async function backtranslate(drafts: Draft[], use: string, { language = "" }: WordingPlan, session: Session) {
  const { translate, languageOf } = session.prompts;
  const away = await transform(drafts, () => translate(language), `${use} out`, session);
  const home = ({ index }: Draft) => {
    const original = drafts.find((draft) => draft.index === index)?.text ?? "";
    const opening = original.split(/\s+/).slice(0, 4).join(" ").slice(0, 20);
    return isEnglish(original) ? "English" : languageOf(opening);
  };
  return transform(away, (draft) => translate(home(draft)), `${use} back`, session);
}

/** The drafts whose reply was usable. */
async function transform(drafts: Draft[], taskFor: (draft: Draft) => string, use: string, session: Session) {
  const model = session.options.rewriter ?? session.model;
  const requests = drafts.map((draft) => ({
    messages: [{ role: "user" as const, content: session.prompts.rewrite(taskFor(draft), draft.text) }],
    [LIKELY_REPLY]: draft.text,
    temperature: TEMPERATURE,
    maxTokens: 64 + draft.text.length,
    ...session.sample(use, draft.index),
  }));
  const replies = await session.consult("rewrite", requests, model);
  return replies.flatMap((reply, position): Draft[] => {
    const text = (afterThinking(reply.text) ?? "")
      .trim()
      .replace(/^(?:new )?text:\s*/i, "")
      .replace(/^"([^"]*)"$/, "$1");
    return text && (reply.finish ?? "stop") === "stop" ? [{ index: at(drafts, position).index, text }] : [];
  });
}
