import { expect, test } from "vitest";
import { openaiCompatible } from "../../src/index.js";
import { serveApis } from "../support/provider.js";

const closed = (properties) => ({
  type: "object",
  properties,
  required: Object.keys(properties),
  additionalProperties: false,
});

test("Messages is sent what it can enforce of a schema, and is told the rest", async () => {
  const server = await serveApis(() => "{}");
  const schema = closed({
    minimum: { type: "integer", minimum: 0, description: "Age" },
    days: { type: "array", minItems: 1, maxItems: 3, items: { type: "string", format: "date", maxLength: 10 } },
    host: { anyOf: [{ type: "string", format: "idn-hostname" }, { type: "null" }] },
  });
  const request = { messages: [{ role: "user", content: "Go" }], temperature: 0, maxTokens: 9, sample: 0, schema };
  await openaiCompatible({ model: "claude-x", baseURL: server.url, api: "messages" }).generate([request]);
  expect(server.requests[0].body.output_config.format.schema).toEqual(
    closed({
      minimum: { type: "integer", description: "Age (minimum: 0)" },
      days: {
        type: "array",
        minItems: 1,
        description: "(maxItems: 3)",
        items: { type: "string", format: "date", description: "(maxLength: 10)" },
      },
      host: { anyOf: [{ type: "string", description: '(format: "idn-hostname")' }, { type: "null" }] },
    }),
  );
});
