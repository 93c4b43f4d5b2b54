/** A model that turns a text into a vector, so that texts of like meaning lie close together. */
export interface Embedder {
  /** Names the model and its revision. Vectors of two models don't compare. */
  id: string;
  /** A vector of length 1. Undefined for a text that the model can't read well, such as one in another language. */
  embed(text: string, signal?: AbortSignal): Promise<Float32Array | undefined>;
  /** The same for many texts, and quicker. Each vector then depends a little on the other texts. */
  embedAll?(texts: string[], signal?: AbortSignal): Promise<(Float32Array | undefined)[]>;
}

/** Stored centres name it, and hold for no other. */
export const EMBEDDER_ID = "Xenova/all-MiniLM-L6-v2@751bff37182d3f1213fa05d7196b954e230abad9";
