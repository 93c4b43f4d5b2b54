import { createOpenAI } from "@ai-sdk/openai";
import { generateText, Output, streamText, wrapLanguageModel } from "ai";
import { build } from "esbuild";
import { expect, test } from "vitest";
import { z } from "zod";
import { confidence } from "../../src/ai-sdk.js";
import { ROOT, write } from "../support/files.js";
import { start } from "../support/programs.js";
import { serve } from "../support/serve-for-test.js";
import { completion } from "../support/server.js";
import { outputMessage, provider, TWO_OF_THREE } from "../support/three-apis.js";
import { CAPITAL, capitalScript, isVariant } from "../support/upstream.js";

async function wrapped(script, options) {
  const model = createOpenAI({ baseURL: (await serve(script)).url, apiKey: "test-key" }).chat("gpt-4o-mini");
  return wrapLanguageModel({ model, middleware: confidence(options) });
}

test("generated and streamed text carry their confidence", async () => {
  const call = { model: await wrapped(capitalScript), system: "Be brief.", prompt: CAPITAL };
  expect(
    await generateText(call).then(({ text, providerMetadata }) => [text, providerMetadata.howsure.confidence]),
  ).toEqual(["It is Paris.", 0.6]);
  const streamed = streamText(call);
  expect([await streamed.text, (await streamed.providerMetadata).howsure.confidence]).toEqual(["It is Paris.", 0.6]);
});

test("objects get a confidence for each field", async () => {
  const model = await wrapped((body) => completion(isVariant(body) ? '{"a": 1, "b": 3}' : '{"a": 1, "b": 2}'));
  const object = await generateText({
    model,
    prompt: "Go",
    output: Output.object({ schema: z.object({ a: z.number(), b: z.number() }) }),
  });
  expect(object.providerMetadata.howsure.fields).toMatchObject({ a: { confidence: 0.5 }, b: { confidence: 0 } });
});

function onResponses(upstream) {
  const model = createOpenAI({ baseURL: upstream.url, apiKey: "test-key" })("gpt-5");
  return wrapLanguageModel({ model, middleware: confidence({ method: { read: "stated" } }) });
}

test("variants keep the call's own settings", async () => {
  const upstream = await provider("Paris", TWO_OF_THREE);
  const openai = {
    store: false,
    reasoningEffort: "high",
    instructions: "Be French.",
    previousResponseId: "resp_1",
    user: "u1",
    parallelToolCalls: false,
  };
  await generateText({ model: onResponses(upstream), prompt: CAPITAL, providerOptions: { openai } });
  const seen = upstream.added().map(({ body, raw }) => [raw.includes("Be French."), body.previous_response_id]);
  expect(seen).toEqual(Array(3).fill([true, "resp_1"]));
  for (const { body } of upstream.added()) {
    expect(body).toMatchObject({ store: false, reasoning: { effort: "high" }, user: "u1" });
    expect(body.parallel_tool_calls).toBeUndefined();
  }
});

test("a stored conversation gets a reason, and no variant is appended to it", async () => {
  const upstream = await provider("Paris");
  const providerOptions = { openai: { conversation: "conv_1" } };
  const { providerMetadata } = await generateText({ model: onResponses(upstream), prompt: CAPITAL, providerOptions });
  expect([providerMetadata.howsure.code, upstream.requests.length]).toEqual(["unsupported", 1]);
});

test.each([generateText, streamText])("commentary is no part of the answer", async (call) => {
  const before = [outputMessage("Let me check that. ", { phase: "commentary" })];
  const result = await call({
    model: onResponses(await provider({ text: "Paris", before }, TWO_OF_THREE)),
    prompt: CAPITAL,
  });
  expect((await result.providerMetadata).howsure).toMatchObject({ answer: "Paris", confidence: 0.5 });
});

test("past the deadline, the reply goes out with the reason", async () => {
  const model = await wrapped((body, context) => (isVariant(body) ? undefined : capitalScript(body, context)), {
    deadlineMs: 100,
  });
  const streamed = streamText({ model, prompt: CAPITAL });
  expect([await streamed.text, (await streamed.providerMetadata).howsure]).toEqual([
    "It is Paris.",
    { code: "deadline", error: expect.stringContaining("0.1 s") },
  ]);
});

test("it and the main entry bundle with no Node.js module, native code or data file, and the bundle runs", async () => {
  const contents = `import { ask } from "./src/index.ts"; export { confidence } from "./src/ai-sdk.ts";
    console.log((await ask({ model: () => "Answer: 4", question: "What is the sum of 2 and 2?", type: "number" })).answer);`;
  const { outputFiles, metafile } = await build({
    stdin: { contents, resolveDir: ROOT },
    absWorkingDir: ROOT,
    bundle: true,
    platform: "browser",
    format: "esm",
    write: false,
    metafile: true,
  });
  const packages = new Set(
    Object.keys(metafile.inputs).flatMap((path) => /node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(path)?.[1] ?? []),
  );
  // The Markdown parser, which only claims load, comes in many small packages.
  const isParser = (name) =>
    /^(?:micromark|mdast-util|unist-util|decode-named|character-entities|devlop|markdown-table|longest-streak|zwitch)/.test(
      name,
    );
  expect([...packages].filter((name) => !isParser(name)).sort()).toEqual([
    "@cfworker/json-schema",
    "@pydantic/genai-prices",
    "zod",
  ]);
  expect((await start(process.execPath, [write("bundle.mjs", outputFiles[0].text)]).done).stdout).toBe("4\n");
});
