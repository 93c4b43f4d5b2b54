/** Q8_0 stores 32 values as an F16 scale and 32 signed bytes. */
export const BLOCK_VALUES = 32;
export const BLOCK_BYTES = 34;

/** Q4_0 stores them as an F16 scale and 32 half bytes. */
const Q4_BLOCK_BYTES = 18;

export const QUANTS = {
  Q8_0: { blockBytes: BLOCK_BYTES, quantize: quantizeQ8 },
  Q4_0: { blockBytes: Q4_BLOCK_BYTES, quantize: quantizeQ4 },
};
export type Quant = keyof typeof QUANTS;

export function halfToFloat(bits: number): number {
  const exponent = (bits >> 10) & 31;
  const fraction = bits & 1023;
  const size = exponent === 0 ? fraction * 2 ** -24 : (1024 + fraction) * 2 ** (exponent - 25);
  return bits & 0x8000 ? -size : size;
}

/** The F16 bits of a scale's size. */
function scaleToHalf(scale: number): number {
  const exponent = Math.max(-14, Math.floor(Math.log2(scale)));
  // A fraction that rounds up to 2048 carries into the exponent, as it should.
  return ((exponent + 14) << 10) + Math.round(scale * 2 ** (10 - exponent));
}

export function quantizeQ8(values: Float32Array): Uint8Array {
  const output = new Uint8Array((values.length / BLOCK_VALUES) * BLOCK_BYTES);
  for (let from = 0, to = 0; from < values.length; from += BLOCK_VALUES, to += BLOCK_BYTES) {
    let largest = 0;
    for (let index = 0; index < BLOCK_VALUES; index++) {
      largest = Math.max(largest, Math.abs(values[from + index] as number));
    }
    if (largest === 0) continue;
    const scale = scaleToHalf(largest / 127);
    output[to] = scale;
    output[to + 1] = scale >> 8;
    const factor = 127 / largest;
    for (let index = 0; index < BLOCK_VALUES; index++) {
      // Rounds by truncating a positive number: several times faster than Math.round.
      output[to + 2 + index] = (((values[from + index] as number) * factor + 128.5) | 0) - 128;
    }
  }
  return output;
}

/** The levels run from -8 to 7, and the scale's sign puts the value that is furthest from 0 at -8. */
export function quantizeQ4(values: Float32Array): Uint8Array {
  const output = new Uint8Array((values.length / BLOCK_VALUES) * Q4_BLOCK_BYTES);
  for (let from = 0, to = 0; from < values.length; from += BLOCK_VALUES, to += Q4_BLOCK_BYTES) {
    let furthest = 0;
    for (let index = 0; index < BLOCK_VALUES; index++) {
      const value = values[from + index] as number;
      if (Math.abs(value) > Math.abs(furthest)) furthest = value;
    }
    if (furthest === 0) continue;
    const scale = scaleToHalf(Math.abs(furthest) / 8) | (furthest > 0 ? 0x8000 : 0);
    output[to] = scale;
    output[to + 1] = scale >> 8;
    const factor = -8 / furthest;
    for (let index = 0; index < BLOCK_VALUES / 2; index++) {
      const low = Math.min(15, ((values[from + index] as number) * factor + 8.5) | 0);
      const high = Math.min(15, ((values[from + index + BLOCK_VALUES / 2] as number) * factor + 8.5) | 0);
      output[to + 2 + index] = low | (high << 4);
    }
  }
  return output;
}
