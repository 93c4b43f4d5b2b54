import { z } from "zod";
import { labelSchema } from "../traffic/label-store.js";
import { mapValues } from "../util/lists.js";
import { PROXIED } from "./formats/routes.js";
import { postedLabelSchema } from "./label-routes.js";
import { askRequestSchema, proxiedSchema } from "./requests.js";

const share = (description: string) => z.number().min(0).max(1).describe(description);
const decision = z.enum(["accept", "review"]).optional();

const resultSchema = z.looseObject({
  answer: z.unknown().describe("Null if there was none."),
  confidence: share("How far the answer can be trusted."),
  scale: z.enum(["raw", "calibrated", "rank"]),
  decision,
  certified: z.boolean().optional(),
  profile: z.string().nullable().optional().describe("The profile that the request got, or null if it met none."),
  id: z.string().optional().describe("Where exchanges are recorded: the id by which labels are joined to this one."),
  mean: z.number().nullable().optional(),
  escalated: z.boolean().optional(),
  answerSet: z.array(z.unknown()).optional(),
  unanswered: share("The share of the pool that gave no answer."),
  noneOfThese: share("The share that rejected every candidate."),
  distribution: z.array(z.object({ answer: z.unknown(), probability: z.number() })),
  fields: z.record(z.string(), z.looseObject({ answer: z.unknown(), confidence: z.number(), decision })).optional(),
  usage: z.record(z.string(), z.number().nullable()),
  warnings: z.array(z.object({ code: z.string(), message: z.string() })),
});

const ratingSchema = z.union([
  resultSchema.extend({
    toolChoice: z
      .object({ answer: z.array(z.string()), confidence: share("The share of the variants that called just these.") })
      .optional()
      .describe("The tools that the reply called, where it was offered any."),
  }),
  z.object({ error: z.string(), code: z.string() }).describe("The reason in place of a score."),
]);

const replySchema = z.looseObject({
  howsure: ratingSchema.optional().describe("Absent when rating in the background."),
});

const errorSchema = z.object({ error: z.object({ message: z.string(), type: z.string(), code: z.string() }) });

const ERRORS = {
  400: "The request is not valid.",
  401: "The key is missing or wrong.",
  404: "The model is not one of those that are served.",
  413: "The body is too large.",
  429: "The server is busy.",
  502: "The model failed.",
  504: "The deadline passed.",
};

export function openApiDescription(): object {
  const json = (schema: z.ZodType) => ({ content: { "application/json": { schema: z.toJSONSchema(schema) } } });
  // A schema that refers to itself, as z.json() does, would point outside its place in this document.
  const request = askRequestSchema.extend({
    answer: z.unknown().optional(),
    examples: z
      .array(z.object({ question: z.string(), choices: askRequestSchema.shape.choices, answer: z.unknown() }))
      .optional(),
  });
  const errors = Object.fromEntries(
    Object.entries(ERRORS).map(([status, description]) => [status, { description, ...json(errorSchema) }]),
  );
  const content = { ...json(replySchema).content, "text/event-stream": { schema: { type: "string" } } };
  const proxied = mapValues(PROXIED, (format) => ({
    post: {
      operationId: format.api,
      summary: "Pass a request on to the same route of the upstream, and add its reply's confidence.",
      requestBody: { required: true, ...json(proxiedSchema(format)) },
      responses: { 200: { description: "The upstream's reply.", content }, ...errors },
    },
  }));
  const labelled = (schema: z.ZodType) => ({
    200: { description: "As the store has it.", ...json(schema) },
    ...{ 400: errors[400], 401: errors[401] },
    404: { description: "There is no such label or exchange, or nothing is recorded.", ...json(errorSchema) },
  });
  return {
    openapi: "3.1.0",
    info: { title: "howsure", version: "1" },
    components: {
      securitySchemes: {
        key: { type: "http", scheme: "bearer" },
        header: { type: "apiKey", in: "header", name: "x-api-key" },
      },
    },
    security: [{}, { key: [] }, { header: [] }],
    paths: {
      "/v1/ask": {
        post: {
          operationId: "ask",
          summary: "Ask a question and get its confidence.",
          requestBody: { required: true, ...json(request) },
          responses: { 200: { description: "The result.", ...json(resultSchema) }, ...errors },
        },
      },
      ...proxied,
      "/v1/labels": {
        get: {
          operationId: "listLabels",
          summary: "The labels since a cursor, oldest first. A label that was changed comes again.",
          parameters: [
            { name: "after", in: "query", description: "An earlier reply's `next`.", schema: { type: "string" } },
          ],
          responses: labelled(z.object({ labels: z.array(labelSchema), next: z.string() })),
        },
      },
      "/v1/labels/{id}": {
        parameters: [{ name: "id", in: "path", required: true, schema: { type: "string" } }],
        get: { operationId: "getLabel", summary: "An exchange's latest label.", responses: labelled(labelSchema) },
        post: {
          operationId: "addLabel",
          summary: "Add a label that the application learned by itself. It may teach, and never certifies.",
          requestBody: { required: true, ...json(postedLabelSchema) },
          responses: labelled(labelSchema),
        },
      },
    },
  };
}
