import { inputError } from "../core/errors.js";
import type { Model, ModelFunction } from "../core/model.js";
import { allFinished } from "../util/async.js";
import { fingerprint } from "../util/random.js";

/** A function keeps one wrapper, so that what is learned about it lasts between questions. */
const FUNCTIONS = new WeakMap<ModelFunction, Model>();

/** A user's model as the pipeline takes it. */
export function toModel(model: Model | ModelFunction): Model {
  if (typeof model === "function") {
    const wrapped = FUNCTIONS.get(model) ?? {
      version: 1,
      id: `function:${fingerprint(model.toString())}`,
      generate: (requests, { signal } = {}) =>
        allFinished(
          requests.map(async (request) => {
            const reply = await model(request, { signal });
            return typeof reply === "string" ? { text: reply } : reply;
          }),
        ),
    };
    FUNCTIONS.set(model, wrapped);
    return wrapped;
  }
  if (model instanceof Promise) throw inputError("The model is a promise. Await it first.");
  if (model?.version !== 1 || typeof model.generate !== "function" || typeof model.id !== "string") {
    throw inputError(
      "A model is a function, or an object with version 1, an id and generate(). Wrap an AI SDK model in aiSdkModel().",
    );
  }
  return model;
}
