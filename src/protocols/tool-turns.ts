// Earlier tool calls and their results in each API's own form. Variants are told of them in words, but a model that
// writes an application's reply must see them as it would from that application.
import { filesOf, type Turn, textOf, turnAsText } from "../core/conversation.js";
import type { Attachment, Message, ToolTurn } from "../core/model.js";
import type { Prompts } from "../prompts/versions.js";
import { isObject, tryParseJson } from "../util/json.js";

/** A conversation as messages. A call keeps its own form where its results can be told apart, and are text. */
export function messagesOf(turns: Turn[], prompts: Prompts): Message[] {
  const inWords = (turn: Turn): Message => {
    const [text, files] = [turnAsText(turn, prompts), filesOf(turn) as Attachment[]];
    const attached = files.length > 0 && { attachments: files };
    return turn.role === "tool"
      ? { role: "user", content: prompts.toolReturned(text), ...attached }
      : { role: turn.role, content: text, ...attached };
  };
  const messages: Message[] = [];
  for (let next = 0; next < turns.length; ) {
    const asking = runOf(turns, next, "assistant");
    const answering = runOf(turns, next + asking.length, "tool");
    const [calling, results] = [asking, answering].map((run) => run.flatMap(({ parts }) => parts));
    const calls = calling?.filter((part) => part.type === "tool-call") ?? [];
    const texts = answering.length === calls.length ? answering.map(textOf) : textsOf(results);
    const run = turns.slice(next, next + Math.max(1, asking.length + answering.length));
    // Mistral takes only ids of nine letters and digits.
    const idOf = (index: number) => `c${String(next * 1000 + index).padStart(8, "0")}`;
    if (calls.length > 0 && texts.length === calls.length && run.every((turn) => filesOf(turn).length === 0)) {
      const named = calls.map(({ name, arguments: values }, index) => ({ id: idOf(index), name, arguments: values }));
      const told = (some: Turn[]) => some.map((turn) => inWords(turn).content).join("\n");
      messages.push(
        { role: "assistant", content: told(asking), tool: { text: asking.map(textOf).join(""), calls: named } },
        {
          role: "user",
          content: told(answering),
          tool: { results: texts.map((text, at) => ({ id: idOf(at), text })) },
        },
      );
    } else messages.push(...run.map(inWords));
    next += run.length;
  }
  return messages;
}

function runOf(turns: Turn[], start: number, role: Turn["role"]): Turn[] {
  let end = start;
  while (turns[end]?.role === role) end++;
  return turns.slice(start, end);
}

const textsOf = (parts: Turn["parts"] = []) => parts.flatMap((part) => (part.type === "text" ? part.text : []));

export function chatToolTurn(turn: ToolTurn): object[] {
  if ("results" in turn) return turn.results.map(({ id, text }) => ({ role: "tool", tool_call_id: id, content: text }));
  const calls = turn.calls.map(({ id, ...call }) => ({ id, type: "function", function: call }));
  return [{ role: "assistant", content: turn.text || null, tool_calls: calls }];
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
  return [...(turn.text.trim() ? [{ type: "text", text: turn.text }] : []), ...uses];
}
