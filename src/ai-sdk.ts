export type { Rating } from "./methods/rate-reply.js";
export { aiSdkModel } from "./models/remote/ai-sdk-model.js";
export { type ConfidenceOptions, confidence } from "./serve/middleware.js";
