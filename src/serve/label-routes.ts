import { Hono } from "hono";
import { z } from "zod";
import { validate } from "../core/validate.js";
import type { Labels } from "../inbox/labels.js";
import type { Json } from "../util/json.js";
import { errorResponse } from "./guards.js";

export const postedLabelSchema = z.object({
  answer: z.unknown().describe("The right answer, in the form of the result's."),
});

/** The routes under /v1/labels. Without a store, they say what is missing. */
export function labelRoutes(labels?: Labels): Hono {
  const routes = new Hono();
  if (!labels)
    return routes.all("*", (c) =>
      errorResponse(c, 404, "not_found", "Labels are kept only where the server has --record."),
    );
  return routes
    .get("/", async (c) => c.json(await labels.after(c.req.query("after") || undefined)))
    .get("/:id", async (c) => {
      const label = await labels.get(c.req.param("id"));
      return label ? Response.json(label) : errorResponse(c, 404, "not_labelled", "That exchange has no label.");
    })
    .post("/:id", async (c) => {
      const { answer } = validate(postedLabelSchema, await c.req.json().catch(() => undefined), "The request");
      const label = await labels.add(c.req.param("id"), answer as Json);
      return label
        ? Response.json(label)
        : errorResponse(c, 404, "not_found", "The store has no exchange with that id.");
    });
}
