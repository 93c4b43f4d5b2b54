import { z } from "zod";
import { inputError } from "../core/errors.js";
import { METHOD_NAMES } from "../core/names.js";
import { inputSchema } from "../questions/parse.js";
import type { AskOptions } from "../rater/options.js";
import { resolveMethod, toSettings } from "../rater/presets.js";
import { tryParseJson } from "../util/json.js";
import { defined } from "../util/lists.js";
import type { Format } from "./formats/format.js";

/** All that a request may set. It is strict, so that no request can name an address, a file, or a model that isn't served. */
export const askRequestSchema = z.strictObject({
  ...inputSchema.shape,
  model: z.string().optional(),
  schema: z.record(z.string(), z.unknown()).optional(),
  answer: z.json().optional(),
  method: z.enum(METHOD_NAMES).optional(),
  n: z.int().min(1).optional(),
  threshold: z.number().min(0).max(1).optional(),
  seed: z.int().optional(),
  claims: z.boolean().optional(),
  sourced: z.boolean().optional(),
});

export const replyOptionsSchema = askRequestSchema.pick({
  method: true,
  n: true,
  threshold: true,
  seed: true,
  type: true,
  choices: true,
  multiple: true,
  scale: true,
  context: true,
  fields: true,
  claims: true,
  sourced: true,
});

/** A request to one of the proxy's routes, which may bring its own settings for the score. */
export function proxiedSchema({ request }: Format) {
  return z.looseObject({ ...request.shape, stream: z.boolean().nullish(), howsure: replyOptionsSchema.optional() });
}

export async function bodyOf(request: { text(): Promise<string> }): Promise<unknown> {
  const body = tryParseJson(await request.text());
  if (body === undefined) throw inputError("The body is not valid JSON.");
  return body;
}

export function checkN(n: unknown, maxN: number): void {
  if (typeof n === "number" && n > maxN) throw inputError(`n is ${n}, and this server's limit is ${maxN}.`);
}

/** The server's settings with a request's on top. */
export function withRequest(
  settings: AskOptions,
  request: Omit<z.infer<typeof askRequestSchema>, "model">,
  maxN: number,
): AskOptions {
  const { method: name, ...rest } = request;
  checkN(rest.n ?? (name && resolveMethod(name, { type: "choice" }).n), maxN);
  const ownForm = (rest.choices ?? rest.type ?? rest.schema ?? rest.scale) && {
    choices: undefined,
    sharedChoices: undefined,
    type: undefined,
    schema: undefined,
    scale: undefined,
    fields: rest.schema && settings.fields,
    multiple: rest.choices && settings.multiple,
  };
  return {
    ...settings,
    ...ownForm,
    ...defined(rest),
    method: { ...toSettings(settings.method), ...defined({ name }) },
  } as AskOptions;
}
