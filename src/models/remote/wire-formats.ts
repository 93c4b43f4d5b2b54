import type { JsonObject } from "../../core/json.js";
import type { Api } from "../../core/model.js";
import type { Call, Target } from "../../protocols/call.js";
import { readCompletion } from "../../protocols/chat-reply.js";
import { chatBody } from "../../protocols/chat-request.js";
import { readMessage } from "../../protocols/messages-reply.js";
import { messagesBody } from "../../protocols/messages-request.js";
import { readResponse } from "../../protocols/responses-reply.js";
import { responsesBody } from "../../protocols/responses-request.js";
import type { WholeReply } from "../../protocols/whole-reply.js";

interface WireFormat {
  body(call: Call, target: Target): JsonObject;
  read(reply: JsonObject): WholeReply;
}

export const WIRE_FORMATS: Record<Api, WireFormat> = {
  chat: { body: chatBody, read: readCompletion },
  responses: { body: responsesBody, read: readResponse },
  messages: { body: messagesBody, read: readMessage },
};
