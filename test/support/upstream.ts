import { byWeights } from "./models.js";
import { completion, promptOf } from "./server.js";

export const CAPITAL = "What is the capital of France?";
export const WEATHER_TOOL = {
  name: "weather",
  parameters: { type: "object", properties: { city: { type: "string" }, days: { type: "number" } } },
};

/** Whether howsure wrote the request, and not the application. */
export const isVariant = (body) => /Reply with|List up to|Think step by step/.test(promptOf(body));

export function sendChunks(response, deltas, finish = "stop") {
  const chunk = (delta, finish_reason = null) => ({
    id: "chatcmpl-1",
    object: "chat.completion.chunk",
    created: 1,
    model: "served-1",
    choices: [{ index: 0, delta, finish_reason }],
  });
  response.writeHead(200, { "content-type": "text/event-stream" });
  for (const one of [chunk({ role: "assistant" }), ...deltas.map((delta) => chunk(delta)), chunk({}, finish)])
    response.write(`data: ${JSON.stringify(one)}\n\n`);
  response.end("data: [DONE]\n\n");
}

/** Answers "It is Paris.", and then gives that 0.6 against its other candidate and the extra choice. */
export function capitalScript(body, { response }) {
  const prompt = promptOf(body);
  if (!isVariant(body))
    return body.stream
      ? sendChunks(response, [{ content: "It is " }, { content: "Paris." }])
      : completion("It is Paris.");
  if (prompt.includes("List up to")) return completion("1. Paris\n2. Lyon");
  if (prompt.includes("First answer")) return completion("No");
  return completion(
    byWeights(prompt, { "It is Paris.": 3, Paris: 3, Lyon: 1, "None of the other options is right": 1 }),
    body,
  );
}
