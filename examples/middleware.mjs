// With OPENAI_API_KEY set, run `node examples/middleware.mjs`.
import { openai } from "@ai-sdk/openai";
import { generateText, wrapLanguageModel } from "ai";
import { confidence } from "howsure/ai-sdk";

const model = wrapLanguageModel({ model: openai.chat("gpt-4o-mini"), middleware: confidence() });

const { text, providerMetadata } = await generateText({ model, prompt: "What is the capital of France?" });
console.log(text, providerMetadata.howsure.error ?? providerMetadata.howsure.confidence);
