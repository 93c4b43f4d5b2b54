import { z } from "zod";
import { filesOf, turnAsText } from "../core/conversation.js";
import { inputError } from "../core/errors.js";
import type { GenerateRequest, Model, Reply } from "../core/model.js";
import { validate } from "../core/validate.js";
import { LATEST_PROMPTS } from "../prompts/versions.js";
import { chatTurn, chunkEvent, eventText, requestedSchema, type WireRequest } from "../protocols/chat.js";
import { at } from "../util/lists.js";

type ChatRequest = WireRequest & { stream?: boolean | null };

const notOffered = z.null("the embedded model doesn't offer this").optional();
const samplingSchema = z.object({
  temperature: z.number().min(0).max(2).nullish(),
  max_tokens: z.int().min(1).nullish(),
  max_completion_tokens: z.int().min(1).nullish(),
  seed: z.int().nullish(),
  n: z.literal(1, "the embedded model writes one reply").nullish(),
  tools: notOffered,
  stop: notOffered,
});

function toGenerateRequest(request: ChatRequest): GenerateRequest {
  const sampling = validate(samplingSchema, request, "The request");
  return {
    messages: request.messages.map(chatTurn).map((turn) => {
      if (filesOf(turn).length > 0 || turn.role === "tool")
        throw inputError("The embedded model takes only text from the system, the user and the assistant.");
      return { role: turn.role, content: turnAsText(turn, LATEST_PROMPTS) };
    }),
    temperature: sampling.temperature ?? 1,
    maxTokens: sampling.max_completion_tokens ?? sampling.max_tokens ?? 1024,
    sample: 0,
    seed: sampling.seed ?? undefined,
    schema: requestedSchema(request),
  };
}

/** Answers a chat request with a model in this process, as an OpenAI-compatible server would. */
export async function answerWith(model: Model, chat: ChatRequest, signal: AbortSignal): Promise<Response> {
  const request = toGenerateRequest(chat);
  const head = { id: `chatcmpl-${crypto.randomUUID()}`, created: Math.floor(Date.now() / 1000), model: model.id };
  const finishOf = ({ finish = "stop" }: Reply) => (finish === "refusal" ? "content_filter" : finish);
  const usageOf = ({ usage: { inputTokens = 0, outputTokens = 0 } = {} }: Reply) => ({
    prompt_tokens: inputTokens,
    completion_tokens: outputTokens,
    total_tokens: inputTokens + outputTokens,
  });
  const stream = model.stream?.bind(model);
  if (!chat.stream || !stream) {
    const reply = at(await model.generate([request], { signal }), 0);
    const message = { role: "assistant", content: reply.text, refusal: null };
    const choice = { index: 0, message, logprobs: null, finish_reason: finishOf(reply) };
    return Response.json({ ...head, object: "chat.completion", choices: [choice], usage: usageOf(reply) });
  }

  const { readable, writable } = new TransformStream<string, string>();
  const writer = writable.getWriter();
  // A write fails only when the client has gone, and the signal deals with that.
  const write = (event: string) => void writer.write(event).catch(() => undefined);
  write(chunkEvent(head, { role: "assistant", content: "" }));
  // The status waits for the first token, so that a prompt that is too long still gets a 400.
  await new Promise<void>((started, failed) => {
    const onText = (content: string) => {
      write(chunkEvent(head, { content }));
      started();
    };
    stream(request, { signal, onText })
      .then((reply) => {
        write(chunkEvent({ ...head, usage: usageOf(reply) }, {}, finishOf(reply)) + eventText("[DONE]"));
        started();
        return writer.close();
      })
      .catch((error) => {
        failed(error);
        return writer.abort(error);
      });
  });
  return new Response(readable.pipeThrough(new TextEncoderStream()), {
    headers: { "content-type": "text/event-stream" },
  });
}
