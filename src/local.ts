export { type NliJudge, type NliJudgeOptions, nliJudge } from "./models/entailment/nli-judge.js";
export { type LocalModel, type LocalModelOptions, localModel } from "./models/local/local-model.js";
export type { ModelProgress } from "./models/local/prepare.js";
