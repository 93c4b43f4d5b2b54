export { type ReplyRating, ratingIn } from "./clients.js";
export { aiSdkModel } from "./models/remote/ai-sdk-model.js";
export type { Rating } from "./rater/rate-reply.js";
export { type ConfidenceOptions, confidence } from "./serve/middleware.js";
