import { inputError } from "../core/errors.js";
import type { Attachment, Message } from "../core/model.js";
import type { JsonObject } from "../util/json.js";
import {
  ANTHROPIC_MARK,
  type Call,
  carriedBy,
  contentOf,
  fileName,
  isImage,
  merged,
  ONLY_MARKED,
  OPENAI_MARK,
  type Target,
  turnsOf,
  urlOf,
} from "./call.js";
import { chatToolTurn } from "./tool-turns.js";

/** A call as the body of a request to Chat Completions. */
export function chatBody(call: Call, { model, reasoningEffort }: Target): JsonObject {
  const { temperature, seed, logprobs, schema, strict, tools, toolChoice, directsCache } = call;
  // Gateways that serve Claude through Chat pass Anthropic's own mark on.
  const isClaude = /claude/i.test(model);
  const mark = directsCache && (isClaude ? ANTHROPIC_MARK : OPENAI_MARK);
  return merged(
    {
      model,
      messages: turnsOf(call).flatMap((one) => (one.tool ? chatToolTurn(one.tool, model) : chatMessage(one, mark))),
    },
    { [call.lengthField]: call.maxTokens, temperature, seed, ...call.untrimmed },
    logprobs !== undefined && (call.logprobsAsCount ? { logprobs } : { logprobs: true, top_logprobs: logprobs }),
    schema && {
      response_format: { type: "json_schema", json_schema: { name: "answer", schema, ...(strict && { strict }) } },
    },
    { reasoning_effort: reasoningEffort },
    call.forbidsStoring && { store: false },
    Boolean(tools?.length) && {
      tools: tools?.map((tool) => ({ type: "function", function: tool })),
      tool_choice: typeof toolChoice === "object" ? { type: "function", function: toolChoice } : toolChoice,
    },
    carriedBy(call),
    directsCache && !isClaude && ONLY_MARKED,
  );
}

export function chatMessage(message: Message, mark?: object | false) {
  const content = contentOf(message, { text: (text) => ({ type: "text", text }), file: filePart, mark });
  return { role: message.role, content };
}

function filePart(attachment: Attachment): object {
  if ("fileId" in attachment) return { type: "file", file: { file_id: attachment.fileId } };
  if (isImage(attachment))
    return { type: "image_url", image_url: { url: urlOf(attachment), detail: attachment.detail } };
  if ("url" in attachment)
    throw inputError("Chat Completions takes no PDF by its URL. Attach the file itself, or use Responses or Messages.");
  return { type: "file", file: { filename: fileName(attachment), file_data: urlOf(attachment) } };
}
