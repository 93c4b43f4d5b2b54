import { textOf } from "../core/conversation.js";
import { inputError, quote } from "../core/errors.js";
import type { Message } from "../core/model.js";
import { chatTurn, requestedSchema, type WireRequest } from "../protocols/chat.js";
import { parseCell } from "../tables/python.js";
import type { Item } from "../tables/row.js";
import { isObject, type Json } from "../util/json.js";
import { defined } from "../util/lists.js";

const ROLES = ["system", "developer", "user", "assistant", "tool", "function"];

/**
 * A cell that holds a conversation: a list of messages, or the body of a request as in OpenAI's batch files.
 * In a fine-tuning file the last message is the assistant's, and that is the right answer.
 */
export function readConversation(value: Json | undefined, takesSchema: boolean): Item | undefined {
  const cell =
    typeof value === "string" && /^\s*\[\s*\{\s*["'](?:role|content)["']/.test(value) ? parseCell(value) : value;
  const body = isObject(cell) ? cell : { messages: cell ?? null };
  const listed =
    body.messages ?? (typeof body.input === "string" ? [{ role: "user", content: body.input }] : body.input);
  if (!Array.isArray(listed)) return undefined;
  const system = typeof body.instructions === "string" ? [{ role: "system", content: body.instructions }] : [];
  const messages = [...system, ...listed].map(toMessage);
  const answer = messages.at(-1)?.role === "assistant" ? messages.pop()?.content : undefined;
  const schema = takesSchema ? requestedSchema({ ...body, messages: [] } as WireRequest) : undefined;
  return defined({
    input: defined({ messages, schema }),
    expected: answer === undefined ? undefined : { right: [answer] },
  });
}

function toMessage(value: Json): Message {
  if (!isObject(value) || typeof value.role !== "string")
    throw inputError("Its question is a list, but not of messages with a role.");
  const role = value.role.normalize("NFKC").trim().toLowerCase();
  if (!ROLES.includes(role))
    throw inputError(`A message has the role ${quote(value.role)}. Use system, user or assistant.`);
  // The Responses API has its own names for a part of text.
  const asChat = (part: Json) =>
    isObject(part) && /^(?:in|out)put_text$/.test(String(part.type)) ? { ...part, type: "text" } : part;
  const turn = chatTurn({
    ...value,
    role,
    content: Array.isArray(value.content) ? value.content.map(asChat) : value.content,
  });
  if (turn.role === "tool" || turn.parts.some(({ type }) => type !== "text"))
    throw inputError("Its conversation holds more than text, such as an image or a tool call.");
  return { role: turn.role, content: textOf(turn) };
}
