export const sigmoid = (x: number): number => 1 / (1 + Math.exp(-x));

/** The log-odds. The whole range is first shrunk by `margin`, so 0 and 1 stay finite and no two shares become equal. */
export function logit(share: number, margin = 1e-4): number {
  const inside = margin + share * (1 - 2 * margin);
  return Math.log(inside / (1 - inside));
}
