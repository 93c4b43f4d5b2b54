import { inputError } from "../core/errors.js";
import type { Model } from "../core/model.js";

/** Stands in the model's place where the rows bring their own answers, and nothing is called. Profiles record its id. */
export const NO_MODEL: Model = {
  version: 1,
  id: "none",
  pricing: async () => () => 0,
  generate: () => Promise.reject(inputError("This needs a model, and none was given.")),
};
