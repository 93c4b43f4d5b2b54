export { type ErrorCode, HowsureError } from "./core/errors.js";
export type { LabelledRow } from "./core/labelled.js";
export type { CustomReader, CustomVariation, Method, MethodSpec, Policy } from "./core/method.js";
export type {
  GenerateRequest,
  Message,
  Model,
  ModelFunction,
  Reply,
  ScoreRequest,
  Scores,
  Warning,
} from "./core/model.js";
export type { Price } from "./core/price.js";
export type { Profile } from "./core/profile.js";
export type { Answer } from "./core/question.js";
export type { QuestionInput } from "./core/question-input.js";
export type { Claim, Evidence, FieldResult, Result, Usage } from "./core/result.js";
export type { Run } from "./core/run.js";
export { type EvaluateOptions, evaluate } from "./jobs/evaluate.js";
export type { Tuned } from "./jobs/fit-profile.js";
export { type ScoreOptions, score } from "./jobs/score.js";
export { type TuneOptions, tune, tuneScores } from "./jobs/tune.js";
export { ask, variants } from "./methods/ask.js";
export type { AskOptions } from "./methods/prepare.js";
export { aiSdkModel } from "./models/remote/ai-sdk-model.js";
export { type OpenAICompatibleOptions, openaiCompatible } from "./models/remote/openai-compatible.js";
export { type Summary, summarize } from "./report/summary.js";
export { pairedDifference } from "./stats/bootstrap.js";
export { calibrate } from "./stats/calibrate.js";
export type { Metrics } from "./stats/level-metrics.js";
export type { Scored } from "./stats/levels.js";
export {
  accuracy,
  aurc,
  auroc,
  brier,
  confidenceWhenWrong,
  ece,
  eceEqualWidth,
  eceNoiseFloor,
  metrics,
  overconfidence,
  riskCoverage,
} from "./stats/metrics.js";
export { replay } from "./stats/replay.js";
export { writeTemplates } from "./vary/write-templates.js";
