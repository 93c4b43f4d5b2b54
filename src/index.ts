export type { ReplyRating, RequestSettings } from "./clients.js";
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
export type { Answer } from "./core/question.js";
export type { QuestionInput } from "./core/question-input.js";
export type { Claim, Evidence, FieldResult, Result, Usage } from "./core/result.js";
export { type EvaluateOptions, evaluate } from "./jobs/evaluate.js";
export type { ScoreOptions } from "./jobs/rate-rows.js";
export { score } from "./jobs/score.js";
export { aiSdkModel } from "./models/remote/ai-sdk-model.js";
export { type OpenAICompatibleOptions, openaiCompatible } from "./models/remote/openai-compatible.js";
export type { Profile } from "./profiles/format.js";
export { ask, variants } from "./rater/ask.js";
export type { AskOptions } from "./rater/options.js";
export { replay } from "./records/replay.js";
export type { Run } from "./records/run.js";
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
export type { Tuned } from "./tuning/fit-profile.js";
export { type TuneOptions, tune, tuneScores } from "./tuning/tune.js";
export { writeTemplates } from "./vary/write-templates.js";
