import {
  type CallOptions,
  type GenerateRequest,
  type Model,
  type Receipt,
  type ScoreRequest,
  scoringCalls,
} from "../core/model.js";

export interface Batch<T> {
  kind: "generate" | "score";
  requests: (GenerateRequest | ScoreRequest)[];
  options: CallOptions<T>;
  /** Passes these of the requests on to the model. */
  send(requests: (GenerateRequest | ScoreRequest)[], options: CallOptions<T>): Promise<T[]>;
}

/** The same model, with every batch passing through `around`. */
export function wrapModel(model: Model, around: <T extends Receipt>(batch: Batch<T>) => Promise<T[]>): Model {
  const { version, id, capabilities, concurrency } = model;
  const score = model.score?.bind(model);
  return {
    version,
    id,
    capabilities,
    concurrency,
    generate: (requests, options = {}) =>
      around({
        kind: "generate",
        requests,
        options,
        send: (some, inner) => model.generate(some as GenerateRequest[], inner),
      }),
    score:
      score &&
      ((requests, options = {}) =>
        around({ kind: "score", requests, options, send: (some, inner) => score(some as ScoreRequest[], inner) })),
  };
}

export function callsFor(model: Model, request: GenerateRequest | ScoreRequest): number {
  return "continuations" in request ? scoringCalls(model, request) : 1;
}
