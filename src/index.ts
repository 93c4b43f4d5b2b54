export { type ErrorCode, HowsureError } from "./core/errors.js";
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
export type { Answer } from "./core/question.js";
export type { Evidence, FieldResult, Result, Usage } from "./core/result.js";
export { type AskOptions, ask, variants } from "./methods/ask.js";
export type { QuestionInput } from "./methods/parse-question.js";
export { writeTemplates } from "./vary/write-templates.js";
