import { mapRoles } from "../calls/roles.js";
import { toModel } from "../calls/to-model.js";
import { wrapModel } from "../calls/wrap-model.js";
import type { Exchange } from "../core/conversation.js";
import { unsupported } from "../core/errors.js";
import type { GenerateRequest, Model } from "../core/model.js";
import { defined } from "../util/lists.js";
import type { AskOptions } from "./options.js";

/** These calls are about a text of their own, and an earlier conversation would only mislead them. */
const ASIDES: GenerateRequest["purpose"][] = ["judge", "rewrite", "template", "check claims"];

/** A model's address, or its provider if it comes through the AI SDK. */
const serverOf = ({ id }: Model) => /@https?:\/\/[^#]*|^[^:@]+:/.exec(id)?.[0];

/** The options with `change` applied to their model, and to each of the others that is on the same server. */
export function mapNeighbours(options: AskOptions, change: (model: Model, isMain: boolean) => Model): AskOptions {
  const main = toModel(options.model);
  const roles = mapRoles(options, (model, role) => {
    const isNeighbour = role === "model" || (serverOf(main) && serverOf(model) === serverOf(main));
    return isNeighbour ? change(model, model.id === main.id) : model;
  });
  return { ...options, ...roles };
}

/** The same model, with `change` applied to each request for a reply. */
export function changingRequests(model: Model, change: (request: GenerateRequest) => GenerateRequest): Model {
  return wrapModel(model, ({ kind, requests, options, send }) =>
    send(kind === "generate" ? (requests as GenerateRequest[]).map(change) : requests, options),
  );
}

/**
 * Puts the application's own settings on every call that its model gets, a judge's too, so that none is kept or routed
 * against its wishes. Other models on that server get only the settings for privacy and routing.
 */
export function withCarried(options: AskOptions, exchange: Exchange): AskOptions {
  const { carried, schema, strict, onlyForItsModel = [], headers = {} } = exchange;
  if (onlyForItsModel.length > 0 && (options.panel?.length || options.escalate || options.profile))
    throw unsupported(
      `What the request adds through ${onlyForItsModel.join(" and ")} can't be shown to another model, nor checked by a profile. Put all that the answer rests on in the conversation to get a score.`,
    );
  return mapNeighbours(options, (model, isMain) =>
    changingRequests(model, (request) => {
      const isAside = ASIDES.includes(request.purpose);
      const { answer, handling } = carried?.({ hasTools: Boolean(request.tools), isAside }) ?? {};
      // The AI SDK hides addresses, so there another model of the same provider may be on another server.
      const getsHeaders = Object.keys(headers).length > 0 && (isMain || serverOf(model)?.startsWith("@"));
      const fields = defined({
        answer: isMain ? answer : undefined,
        handling,
        headers: getsHeaders ? headers : undefined,
      });
      return {
        ...request,
        ...(Object.keys(fields).length > 0 && { carried: fields }),
        ...(isMain && schema && request.schema && !isAside && defined({ strict: request.strict ?? strict })),
      };
    }),
  );
}
