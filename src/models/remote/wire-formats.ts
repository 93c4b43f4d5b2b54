import type { Api } from "../../core/model.js";
import type { Call, Target } from "../../protocols/call.js";
import { readCompletion } from "../../protocols/chat-reply.js";
import { chatBody } from "../../protocols/chat-request.js";
import { readMessage } from "../../protocols/messages-reply.js";
import { messagesBody } from "../../protocols/messages-request.js";
import { readResponse } from "../../protocols/responses-reply.js";
import { outputLimit, responsesBody } from "../../protocols/responses-request.js";
import type { WholeReply } from "../../protocols/whole-reply.js";
import type { JsonObject } from "../../util/json.js";

interface WireFormat {
  body(call: Call, target: Target): JsonObject;
  read(reply: JsonObject, call: Call): WholeReply;
}

export const WIRE_FORMATS: Record<Api, WireFormat> = {
  chat: { body: chatBody, read: (reply) => readCompletion(reply) },
  responses: { body: responsesBody, read: (reply, call) => readResponse(reply, outputLimit(call)) },
  messages: { body: messagesBody, read: readMessage },
};
