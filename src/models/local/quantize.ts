/** Q8_0 stores 32 values as an F16 scale and 32 signed bytes. */
export const BLOCK_VALUES = 32;
export const BLOCK_BYTES = 34;

export function halfToFloat(bits: number): number {
  const exponent = (bits >> 10) & 31;
  const fraction = bits & 1023;
  const size = exponent === 0 ? fraction * 2 ** -24 : (1024 + fraction) * 2 ** (exponent - 25);
  return bits & 0x8000 ? -size : size;
}

/** The F16 bits of a scale, which is never negative. */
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
