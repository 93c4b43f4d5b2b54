import { logit, sigmoid } from "../stats/logistic.js";
import { ngramVector } from "./ngrams.js";
import { cosines, type Space, type Vector } from "./space.js";
import type { Described } from "./texts.js";

/** One way to compare texts: by their embeddings or, with `rarity`, by their character n-grams. */
export interface View {
  space: Space;
  sharpness: number;
  rarity?: Uint8Array;
}

/** What some rows say about which texts get which answer. */
export interface Centres {
  answers: string[];
  /** The answers whose centres hold each text, by its key. */
  members: Map<string, number[]>;
  /** A text is judged in the first of these that can read it. */
  views: View[];
  /** How much similar rows can tell here: 0 if a row's text says nothing of its answer, and 1 if it settles it. */
  strength: number;
  /** The mean support of the rows for their own answers. */
  usualSupport: number;
}

export function vectorIn({ rarity }: Pick<View, "rarity">, { plain, embedding }: Described): Vector | undefined {
  return rarity ? ngramVector(plain, rarity) : embedding && { values: embedding };
}

/**
 * How far the other rows back each answer for a text, as log-odds. Its own copies are left out. A text that can't be read
 * backs every answer alike, and an answer that no other row got has a centre that is like nothing.
 */
export function supportOf({ answers, members, views }: Centres, text: Described): (answer: string) => number {
  let logits: Float64Array = new Float64Array(answers.length);
  for (const view of views) {
    const vector = vectorIn(view, text);
    if (!vector) continue;
    logits = cosines(view.space, { vector, answers: members.get(text.key) ?? [] }).map((one) => one * view.sharpness);
    break;
  }
  return (answer) => {
    const own = answers.indexOf(answer);
    const others = logits.filter((_, index) => index !== own);
    if (others.length === 0) return 0;
    const highest = others.reduce((a, b) => Math.max(a, b));
    const rest = others.reduce((total, other) => total + Math.exp(other - highest), 0);
    return (logits[own] ?? 0) - highest - Math.log(rest);
  };
}

/** What a row's support adds to the log-odds of its answer. The usual row gains nothing, and weak centres move little. */
export function liftOf({ strength, usualSupport }: Centres, support: number): number {
  return strength * (support - usualSupport);
}

/** A confidence of 0 or 1 is taken as this far from certain, so that similar rows can still move it. */
const MARGIN = 0.002;

/** A row's own confidence, moved by its lift. With none of its own it starts at one half, and the result only ranks. */
export function withLift(own: number | undefined, lift: number): number {
  if (lift === 0) return own ?? 0.5;
  const odds = logit(own ?? 0.5, MARGIN) + lift;
  // Squeezed toward the top, so that the best supported rows keep their order and none comes out as certain.
  return Number(sigmoid(odds > 5 ? 5 + 2 * Math.tanh((odds - 5) / 8) : odds).toPrecision(12));
}
