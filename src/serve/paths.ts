import { getPath } from "hono/utils/url";

/** Azure's client puts `/openai` in place of `/v1` or before it, and names the model in the path, as a deployment. */
const AZURE = /^(?:\/v1)?(?:\/openai(?:\/v1)?|(?<=\/v1))(?:\/deployments\/([^/]+))?(?=\/)/;

/** A request's path, as OpenAI's own client would have written it. */
export function usualPath(request: Request): string {
  return getPath(request).replace(AZURE, "/v1");
}

/** The model that a request names. */
export function modelNamed(request: Request, { model }: { model?: unknown }): unknown {
  return AZURE.exec(getPath(request))?.[1] ?? model;
}
