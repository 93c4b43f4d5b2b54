import { withFacts } from "../calls/model-facts.js";
import { failedCall, networkCause, unsupported } from "../core/errors.js";
import type { Api, Model } from "../core/model.js";
import { type Endpoint, ROUTES, type Route } from "../models/remote/endpoint.js";
import { upstreams } from "../models/remote/openai-compatible.js";
import { changingRequests, mapNeighbours } from "../rater/carry.js";
import type { AskOptions } from "../rater/options.js";
import type { JsonObject } from "../util/json.js";
import { answerWith } from "./embedded-chat.js";

export interface ClientRequest {
  body: JsonObject;
  headers: Record<string, string>;
}

/** A client's request to a route that is not rated. */
export interface Forwarded extends Pick<Route, "method"> {
  /** It decides how the key is sent. By default, the model's own. */
  api?: Api;
  path: string;
  body?: string;
  headers: Record<string, string>;
}

/** Answers a client's own request. */
export interface Upstream extends Pick<Endpoint, "redact" | "redactKeys"> {
  name: string;
  /** Its address, which several models may share. */
  server: string;
  hasDeployments?: boolean;
  forward(request: Forwarded, signal: AbortSignal): Promise<Response>;
  send(api: Api, request: ClientRequest, signal: AbortSignal): Promise<Response>;
  /** The settings, with the upstream's models called through this API, as the client's own request is. */
  speaking(api: Api, settings: AskOptions): AskOptions;
}

/** They say what the body means, and whose call it is. The client's key is for this server, and goes no further. */
const SENT_HEADERS = /^(?:anthropic-(?:version|beta|workspace-id|user-profile-id)|openai-beta)$/;

function sentHeaders(all: Record<string, string>): Record<string, string> {
  return Object.fromEntries(Object.entries(all).filter(([name]) => SENT_HEADERS.test(name)));
}

/** Variants get the same, but keep to the version of Messages that takes a temperature. */
export function variantHeaders({ headers }: ClientRequest): Record<string, string> {
  const { "anthropic-version": _, ...rest } = sentHeaders(headers);
  return rest;
}

export function upstreamOf(model: Model): Upstream {
  const remote = upstreams.get(model);
  if (!remote) return embedded(model);
  const { endpoint, model: name } = remote;
  const forward = ({ api = remote.api, path, method, body, headers }: Forwarded, signal: AbortSignal) =>
    endpoint.send(body, signal, { api, path, method, headers: sentHeaders(headers) }).catch((error) => {
      throw failedCall(`The upstream can't be reached (${endpoint.redact(networkCause(error))}).`);
    });
  return {
    name,
    server: endpoint.name,
    hasDeployments: endpoint.deployment !== undefined,
    redact: endpoint.redact,
    redactKeys: endpoint.redactKeys,
    forward,
    // The request always goes to the server's own model, because the confidence is worked out on that one.
    send: (api, { body, headers }, signal) =>
      forward({ api, path: ROUTES[api], body: JSON.stringify({ ...body, model: name }), headers }, signal),
    speaking: (api, settings) => (api === remote.api ? settings : mapNeighbours(settings, (one) => through(api, one))),
  };
}

function through(api: Api, model: Model): Model {
  const routed = changingRequests(model, (request) => ({ ...request, carried: { ...request.carried, api } }));
  // A server may give log-probabilities through one API and not through another, so each finds that out for itself.
  return withFacts(routed, api === "messages" ? { logprobs: false } : {});
}

function embedded(model: Model): Upstream {
  const refuse = async () => {
    throw unsupported("The embedded model answers only /v1/chat/completions. This route needs a server that has it.");
  };
  return {
    name: model.id,
    server: "embedded",
    forward: refuse,
    send: async (api, { body }, signal) => (api === "chat" ? answerWith(model, body as never, signal) : refuse()),
    speaking: (_, settings) => settings,
    redact: (text) => text,
    redactKeys: (text) => text,
  };
}
