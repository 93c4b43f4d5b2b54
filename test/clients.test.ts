import { cpSync, mkdirSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { ROOT, scratch, write } from "./support/files.js";
import { start } from "./support/programs.js";

/** Compiles a program in a project that has howsure and only these other packages. */
async function compile(program, packages, flags = []) {
  const project = scratch();
  const installed = (name) => join(project, "node_modules", name);
  cpSync(join(ROOT, "package.json"), installed("howsure/package.json"));
  cpSync(join(ROOT, "dist"), installed("howsure/dist"), {
    recursive: true,
    filter: (path) => !/\.(?:js|gz|txt)$/.test(path),
  });
  for (const name of ["zod", "@types/node", ...packages]) {
    mkdirSync(dirname(installed(name)), { recursive: true });
    symlinkSync(join(ROOT, "node_modules", name), installed(name), "junction");
  }
  const args = [
    "--noEmit",
    "--strict",
    "--module",
    "nodenext",
    "--types",
    "node",
    ...flags,
    write("app.mts", program, project),
  ];
  return start(join(ROOT, "node_modules/.bin/tsc"), args, { cwd: project }).done;
}

test("howsure has a type on the clients' requests and replies, and in providerMetadata", async () => {
  const program = `
    import Anthropic from "@anthropic-ai/sdk";
    import { generateText } from "ai";
    import { ratingIn } from "howsure/ai-sdk";
    import OpenAI from "openai";

    const [openai, anthropic, messages] = [new OpenAI(), new Anthropic(), [{ role: "user" as const, content: "Hi" }]];
    const chat = await openai.chat.completions.create({ model: "m", messages, howsure: { fields: ["team"] } });
    const response = await openai.responses.create({ model: "m", input: "Hi", howsure: { n: 3 } });
    const message = await anthropic.messages.create({ model: "m", max_tokens: 9, messages, howsure: { threshold: 0.8 } });
    const { providerMetadata } = await generateText({ model: "m", prompt: "Hi" });
    const ratings = [chat.howsure, response.howsure, message.howsure, ratingIn(providerMetadata)];
    for await (const chunk of await openai.chat.completions.create({ model: "m", messages, stream: true })) ratings.push(chunk.howsure);
    for await (const event of anthropic.messages.stream({ model: "m", max_tokens: 9, messages }))
      if (event.type === "message_delta") ratings.push(event.howsure);
    for (const rating of ratings) {
      rating?.decision satisfies "accept" | "review" | undefined;
      if (rating && "error" in rating) rating.code satisfies string;
      else if (rating) rating.confidence satisfies number;
      // @ts-expect-error There may be no score.
      rating?.confidence satisfies number;
    }
    // @ts-expect-error No request may name a model to ask.
    await openai.responses.create({ model: "m", howsure: { panel: [] } });`;
  expect(await compile(program, ["openai", "@anthropic-ai/sdk", "ai"], ["--skipLibCheck"])).toMatchObject({
    status: 0,
    stdout: "",
  });
});

test("a project without those clients compiles, with its libraries checked too", async () => {
  const program = `
    import type { ReplyRating } from "howsure";
    import { ratingIn } from "howsure/ai-sdk";
    ratingIn(undefined) satisfies ReplyRating | undefined;`;
  expect(await compile(program, [])).toMatchObject({ status: 0, stdout: "" });
});
