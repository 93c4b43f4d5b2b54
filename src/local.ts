export type { TextMetric } from "./compare/metric.js";
export { type Bleurt, type BleurtOptions, bleurt } from "./models/bleurt/bleurt.js";
export { type EmbedderOptions, embeddingModel } from "./models/embedding/model.js";
export { type NliJudge, type NliJudgeOptions, nliJudge } from "./models/entailment/nli-judge.js";
export { type LocalModel, type LocalModelOptions, localModel } from "./models/local/local-model.js";
export type { ModelProgress } from "./models/local/prepare.js";
export { useEmbedder } from "./similar/embedder.js";
