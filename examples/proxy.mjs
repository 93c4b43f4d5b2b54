// Start the proxy with `howsure serve`, then run `node examples/proxy.mjs`.
import OpenAI from "openai";

const client = new OpenAI({ baseURL: process.argv[2] ?? "http://127.0.0.1:8787/v1", apiKey: "unused" });

const { choices, howsure } = await client.chat.completions.create({
  model: "any",
  messages: [{ role: "user", content: "What is the capital of France?" }],
});
console.log(choices[0].message.content, howsure.error ?? howsure.confidence);
