// What applications send to the proxy, in each API.
import { KINDS, PNG, SCHEMA } from "./questions.js";
import { COLOURS } from "./script.js";

const URL_OF_PNG = `data:image/png;base64,${PNG}`;
const TOOL = { name: "ship", description: "Sends a lot." };
const ORDER = { role: "user", content: "Ship lot 1005." };
const [CALLED, RETURNED] = [{ city: "Lima", total: 12 }, "Shipped."];
const COLOUR = `${KINDS.choice(1005).question} Give the exact text of one of these: ${COLOURS.join(", ")}.`;
const CITY = KINDS.text(1005).question;

const FORMS = {
  "/v1/chat/completions": {
    body: (messages) => ({ model: "any", messages }),
    tools: [{ type: "function", function: { ...TOOL, parameters: SCHEMA } }],
    schema: { response_format: { type: "json_schema", json_schema: { name: "note", schema: SCHEMA } } },
    withImage: [
      { type: "image_url", image_url: { url: URL_OF_PNG } },
      { type: "text", text: CITY },
    ],
    toolTurns: [
      {
        role: "assistant",
        content: null,
        tool_calls: [{ id: "c1", type: "function", function: { name: "ship", arguments: JSON.stringify(CALLED) } }],
      },
      { role: "tool", tool_call_id: "c1", content: RETURNED },
    ],
  },
  "/v1/responses": {
    body: (input) => ({ model: "any", input, store: false }),
    tools: [{ type: "function", ...TOOL, parameters: SCHEMA }],
    schema: { text: { format: { type: "json_schema", name: "note", schema: SCHEMA } } },
    withImage: [
      { type: "input_image", image_url: URL_OF_PNG },
      { type: "input_text", text: CITY },
    ],
    toolTurns: [
      { type: "function_call", call_id: "c1", name: "ship", arguments: JSON.stringify(CALLED) },
      { type: "function_call_output", call_id: "c1", output: RETURNED },
    ],
  },
  "/v1/messages": {
    body: (messages) => ({ model: "any", max_tokens: 100, messages }),
    tools: [{ ...TOOL, input_schema: SCHEMA }],
    schema: { output_config: { format: { type: "json_schema", schema: SCHEMA } } },
    withImage: [
      { type: "image", source: { type: "base64", media_type: "image/png", data: PNG } },
      { type: "text", text: CITY },
    ],
    toolTurns: [
      { role: "assistant", content: [{ type: "tool_use", id: "c1", name: "ship", input: CALLED }] },
      { role: "user", content: [{ type: "tool_result", tool_use_id: "c1", content: RETURNED }] },
    ],
  },
};

function requestsIn({ body, tools, schema, withImage, toolTurns }) {
  const saying = (content) => body([{ role: "user", content }]);
  return {
    choice: { ...saying(COLOUR), howsure: { choices: COLOURS } },
    text: saying(CITY),
    schema: { ...saying(`${KINDS.schema(1005).question} Follow the JSON Schema.`), ...schema },
    image: saying(withImage),
    claims: {
      ...saying(`${CITY} Answer in whole sentences.`),
      howsure: { claims: true, context: KINDS.claims(1005).context },
    },
    "tool call": { ...body([ORDER]), tools },
    "after a tool call": { ...body([ORDER, ...toolTurns]), tools },
  };
}

export const REQUESTS = Object.fromEntries(Object.entries(FORMS).map(([route, form]) => [route, requestsIn(form)]));
