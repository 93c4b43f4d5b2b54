import { markAccepted } from "../attachments/text.js";
import { afterThinking } from "../calls/thinking.js";
import { type Exchange, filesOf, textOf, turnAsText } from "../core/conversation.js";
import { inputError } from "../core/errors.js";
import type { Attachment, Message } from "../core/model.js";
import type { QuestionInput } from "../core/question-input.js";
import { promptsFor } from "../prompts/versions.js";
import { isTemplate } from "../questions/system.js";
import type { AskOptions } from "./options.js";

/** An application's conversation as a question, with the text of the reply as its given answer. */
export function questionOf(exchange: Exchange, shared: Omit<AskOptions, "model">): QuestionInput {
  const { schema, reply, isComplete, providerRuns = [] } = exchange;
  if (!isComplete) throw inputError("The reply was cut off or refused, so there is no answer to rate.");
  const prompts = promptsFor(shared.profile);
  const turns = exchange.turns.map((turn) => ({
    role: turn.role,
    text: turnAsText(turn, prompts),
    files: filesOf(turn).map((file) => usable(turn.role === "user" || turn.role === "tool" ? file : undefined)),
  }));
  const last = turns.findLastIndex(({ role }) => role === "user");
  const messages = turns
    .slice(0, last + 1)
    .filter(({ text, files }) => text || files.length > 0)
    .map(
      ({ role, text, files }): Message => ({
        ...(role === "tool" ? { role: "user", content: prompts.toolReturned(text) } : { role, content: text }),
        ...(files.length > 0 && { attachments: files }),
      }),
    );
  // What tools returned since the user last spoke is what the answer rests on.
  const since = [...turns.slice(last + 1), ...providerRuns.map((text) => ({ role: "tool", text, files: [] }))];
  const context = [shared.context, ...since.map(({ role, text }) => text && `${role}: ${text}`)];
  return {
    messages,
    context: context.filter(Boolean).join("\n") || shared.context,
    attach: [...(shared.attach ?? []), ...since.flatMap(({ files }) => files)],
    // The reply was written without a profile's system prompt, so the profile must not fill it in and then match.
    system: isTemplate(shared.system, shared.profile) ? "" : (shared.system ?? ""),
    ...(schema && { type: "json" as const, schema }),
    answer: (afterThinking(textOf(reply)) ?? "").trim(),
  };
}

function usable(file: Attachment | undefined): Attachment {
  if (!file)
    throw inputError("The conversation holds more than text, images and PDFs, which the variants would leave out.");
  markAccepted(file);
  return file;
}
