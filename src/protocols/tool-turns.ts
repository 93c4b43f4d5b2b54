// Earlier tool calls and their results in each API's own form. Variants are told of them in words, but a model that
// writes an application's reply must see them as it would from that application.
import { filesOf, type Turn, textOf, turnAsText } from "../core/conversation.js";
import type { Attachment, Message, ToolTurn } from "../core/model.js";
import type { Prompts } from "../prompts/versions.js";
import { isObject, tryParseJson } from "../util/json.js";
import { resultsIn, stepsOf } from "./tool-results.js";

/**
 * A conversation as messages. A call keeps its own form where its results can be told apart, and are text.
 * Signatures go only to the provider that made them, since others refuse them.
 */
export function messagesOf(turns: Turn[], prompts: Prompts, isSigner = false): Message[] {
  const inWords = (turn: Turn): Message => {
    const [text, files] = [turnAsText(turn, prompts), filesOf(turn) as Attachment[]];
    const attached = files.length > 0 && { attachments: files };
    return turn.role === "tool"
      ? { role: "user", content: prompts.toolReturned(text), ...attached }
      : { role: turn.role, content: text, ...attached };
  };
  return [...stepsOf(turns)].flatMap(({ start, run, asking, answering, calls }): Message[] => {
    const texts = resultsIn(answering, calls.length).map(textOf);
    if (calls.length === 0 || texts.length !== calls.length || run.some((turn) => filesOf(turn).length > 0))
      return run.map(inWords);
    // Mistral takes only ids of nine letters and digits.
    const idOf = (index: number) => `c${String(start * 1000 + index).padStart(8, "0")}`;
    const named = calls.map(({ name, arguments: values, signed }, index) => ({
      id: idOf(index),
      name,
      arguments: values,
      ...(signed && isSigner && { signed }),
    }));
    const thinking = asking.flatMap(({ parts }) =>
      parts.flatMap((part) => (part.type === "thinking" ? [part.signed] : [])),
    );
    const tool = { text: asking.map(textOf).join(""), calls: named, ...(thinking[0] && isSigner && { thinking }) };
    const told = (some: Turn[]) => some.map((turn) => inWords(turn).content).join("\n");
    return [
      { role: "assistant", content: told(asking), tool },
      { role: "user", content: told(answering), tool: { results: texts.map((text, at) => ({ id: idOf(at), text })) } },
    ];
  });
}

/** Gemini 3 refuses a step whose first call has no signature. This is what its docs give for one that it didn't make. */
const UNSIGNED = { extra_content: { google: { thought_signature: "skip_thought_signature_validator" } } };

export function chatToolTurn(turn: ToolTurn, model: string): object[] {
  if ("results" in turn) return turn.results.map(({ id, text }) => ({ role: "tool", tool_call_id: id, content: text }));
  const calls = turn.calls.map(({ id, signed, ...call }, index) => ({
    id,
    type: "function",
    function: call,
    ...(signed ?? (index === 0 && /gemini-(?![12]\b)/.test(model) && UNSIGNED)),
  }));
  return [{ role: "assistant", content: turn.text || null, tool_calls: calls, ...turn.thinking?.[0] }];
}

export function responsesToolTurn(turn: ToolTurn): object[] {
  if ("results" in turn)
    return turn.results.map(({ id, text }) => ({ type: "function_call_output", call_id: id, output: text }));
  const said = turn.text ? [{ type: "message", role: "assistant", content: turn.text }] : [];
  return [...said, ...turn.calls.map(({ id, ...call }) => ({ type: "function_call", call_id: id, ...call }))];
}

export function messagesToolTurn(turn: ToolTurn): object[] {
  if ("results" in turn)
    return turn.results.map(({ id, text }) => ({ type: "tool_result", tool_use_id: id, content: text }));
  const uses = turn.calls.map(({ id, name, arguments: text }) => {
    const input = tryParseJson(text);
    return { type: "tool_use", id, name, input: isObject(input) ? input : {} };
  });
  return [...(turn.thinking ?? []), ...(turn.text.trim() ? [{ type: "text", text: turn.text }] : []), ...uses];
}
