export { type LocalModel, type LocalModelOptions, localModel } from "./models/local/local-model.js";
export type { ModelProgress } from "./models/local/prepare.js";
