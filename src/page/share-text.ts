import type { Share } from "../review/targets/target.js";
import { percent } from "../util/format.js";

/** The ends are rounded outward, so that the interval still holds. */
export function intervalText({ low, high }: Share): string {
  return `${percent(Math.floor(low * 1000 + 1e-9) / 1000, 1)} to ${percent(Math.ceil(high * 1000 - 1e-9) / 1000, 1)}`;
}
