import { unsupported } from "../../core/errors.js";
import type { Model } from "../../core/model.js";
export async function nliJudge(_name?: string, _options?: object): Promise<Model> {
  throw unsupported("The entailment model is not built yet.");
}
