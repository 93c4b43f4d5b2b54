import type { Attachment } from "../core/model.js";
import type { JsonObject } from "../util/json.js";
import {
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
import { responsesToolTurn } from "./tool-turns.js";

const FEWEST_TOKENS = 16;

export function outputLimit({ maxTokens }: Call): number {
  return Math.max(FEWEST_TOKENS, maxTokens);
}

/** A call as the body of a request to OpenAI's Responses. */
export function responsesBody(call: Call, { model, reasoningEffort }: Target): JsonObject {
  const { temperature, logprobs, schema, strict = false, tools, toolChoice, directsCache } = call;
  const writer = {
    text: (text: string) => ({ type: "input_text", text }),
    file: filePart,
    mark: directsCache && OPENAI_MARK,
  };
  return merged(
    {
      model,
      input: turnsOf(call).flatMap((message) =>
        message.tool
          ? responsesToolTurn(message.tool)
          : { type: "message", role: message.role, content: contentOf(message, writer) },
      ),
    },
    // Unless it is told not to, OpenAI keeps what this API is sent.
    { store: false, max_output_tokens: outputLimit(call), temperature, ...call.untrimmed },
    reasoningEffort !== undefined && { reasoning: { effort: reasoningEffort } },
    Boolean(tools?.length) && {
      tools: tools?.map((tool) => ({ type: "function", ...tool })),
      tool_choice: typeof toolChoice === "object" ? { type: "function", ...toolChoice } : toolChoice,
    },
    carriedBy(call),
    logprobs !== undefined && { include: ["message.output_text.logprobs"], top_logprobs: logprobs },
    schema && { text: { format: { type: "json_schema", name: "answer", schema, strict } } },
    directsCache && ONLY_MARKED,
  );
}

function filePart(attachment: Attachment): object {
  const { detail } = attachment;
  const kind = isImage(attachment) ? { type: "input_image", detail: detail ?? "auto" } : { type: "input_file", detail };
  if ("fileId" in attachment) return { ...kind, file_id: attachment.fileId };
  if (isImage(attachment)) return { ...kind, image_url: urlOf(attachment) };
  if ("url" in attachment) return { ...kind, file_url: attachment.url };
  return { ...kind, filename: fileName(attachment), file_data: urlOf(attachment) };
}
