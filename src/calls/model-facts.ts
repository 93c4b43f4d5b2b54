import type { Model } from "../core/model.js";
/** What this process has found out about a model. Its wrappers share the one record. */
export interface ModelFacts {
  /** The model beneath the wrappers. */
  bare?: Model;
  /** Whether its replies carry log-probabilities. Absent until one has shown it. */
  logprobs?: boolean;
  /** Whether it ever states a confidence. Absent until it has, or until it has failed to on an easy question too. */
  statesConfidence?: boolean;
  /** How often it has been asked for a missing confidence in vain. */
  confidenceMisses?: number;
  /** While `statesConfidence` is unknown: settles when the question that is asking for one is done. */
  confidenceTurn?: Promise<void>;
  /** Settings that change what it returns but not which model it is. They keep its cache entries apart. */
  cacheScope?: string;
  /** Settles when the first question, which finds that out, is done. */
  firstQuestion?: Promise<void>;
  /** Set if its calls go in batches. It settles when the first is waiting for one, so that other questions can join it. */
  firstBatched?: Promise<void>;
  /** Whether it tells a call's `meter` of each request that it sends, retries included. */
  reportsTries?: boolean;
  /** Called when it turns out to have none, so that a cache can keep that for later runs. */
  onNoLogprobs?: () => void;
}

const FACTS = new WeakMap<Model, ModelFacts>();

export function factsOf(model: Model): ModelFacts {
  const facts = FACTS.get(model) ?? { bare: model, logprobs: model.capabilities?.logprobs };
  FACTS.set(model, facts);
  return facts;
}

export function withFacts(model: Model, facts: ModelFacts): Model {
  FACTS.set(model, facts);
  return model;
}
