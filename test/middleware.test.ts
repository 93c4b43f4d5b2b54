import { createOpenAI } from "@ai-sdk/openai";
import { generateText, jsonSchema, Output, streamText, tool, wrapLanguageModel } from "ai";
import { build } from "esbuild";
import { expect, test } from "vitest";
import { z } from "zod";
import { confidence } from "../src/ai-sdk.js";
import { ROOT, write } from "./support/files.js";
import { start } from "./support/programs.js";
import { serve } from "./support/serve-for-test.js";
import { completion } from "./support/server.js";
import { CAPITAL, capitalScript, isVariant, WEATHER_TOOL, weatherScript } from "./support/upstream.js";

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

test("objects and tool calls get a confidence for each field", async () => {
  const model = await wrapped((body) => completion(isVariant(body) ? '{"a": 1, "b": 3}' : '{"a": 1, "b": 2}'));
  const object = await generateText({
    model,
    prompt: "Go",
    output: Output.object({ schema: z.object({ a: z.number(), b: z.number() }) }),
  });
  expect(object.providerMetadata.howsure.fields).toMatchObject({ a: { confidence: 1 }, b: { confidence: 0 } });
  const called = await generateText({
    model: await wrapped(weatherScript),
    prompt: "Go",
    tools: { weather: tool({ inputSchema: jsonSchema(WEATHER_TOOL.parameters) }) },
  });
  expect(called.providerMetadata.howsure.fields).toMatchObject({ city: { confidence: 1 }, days: { confidence: 0.4 } });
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
  expect([...packages].sort()).toEqual(["@cfworker/json-schema", "@pydantic/genai-prices", "zod"]);
  expect((await start(process.execPath, [write("bundle.mjs", outputFiles[0].text)]).done).stdout).toBe("4\n");
});
