import { open } from "node:fs/promises";
import { inputError } from "../../core/errors.js";
import { tryParseJson } from "../../util/json.js";
import { halfToFloat } from "./quantize.js";

const BYTES_PER_VALUE = { BF16: 2, F16: 2, F32: 4 };
const MAX_HEADER_BYTES = 100_000_000;

export interface StoredTensor {
  name: string;
  path: string;
  dtype: keyof typeof BYTES_PER_VALUE;
  shape: number[];
  /** In bytes from the start of the file. */
  start: number;
}

type Header = Record<string, { dtype: string; shape: number[]; data_offsets: [number, number] }>;

async function readBytes(path: string, start: number, length: number): Promise<Buffer> {
  const file = await open(path);
  try {
    const { buffer, bytesRead } = await file.read(Buffer.allocUnsafeSlow(length), 0, length, start);
    if (bytesRead < length) throw inputError(`${path} is cut short. Download it again.`);
    return buffer;
  } finally {
    await file.close();
  }
}

export async function listTensors(path: string): Promise<StoredTensor[]> {
  const length = Number((await readBytes(path, 0, 8)).readBigUInt64LE());
  const header = length < MAX_HEADER_BYTES && tryParseJson((await readBytes(path, 8, length)).toString());
  if (!header) throw inputError(`${path} is not a safetensors file. If it came from git, fetch it with git lfs.`);
  return Object.entries(header as Header)
    .filter(([name]) => name !== "__metadata__" && !name.endsWith(".position_ids"))
    .map(([name, { dtype, shape, data_offsets }]) => {
      if (!(dtype in BYTES_PER_VALUE)) throw inputError(`${path} holds ${dtype} weights. Use a GGUF of this model.`);
      return { name, path, dtype: dtype as StoredTensor["dtype"], shape, start: 8 + length + data_offsets[0] };
    });
}

export async function readValues(tensor: StoredTensor, first: number, count: number): Promise<Float32Array> {
  const width = BYTES_PER_VALUE[tensor.dtype];
  const { buffer } = await readBytes(tensor.path, tensor.start + first * width, count * width);
  if (tensor.dtype === "F32") return new Float32Array(buffer);
  const halves = new Uint16Array(buffer);
  if (tensor.dtype === "F16") return Float32Array.from(halves, halfToFloat);
  // A BF16 value is the upper half of its F32.
  const bits = new Uint32Array(count);
  for (let index = 0; index < count; index++) bits[index] = (halves[index] as number) << 16;
  return new Float32Array(bits.buffer);
}
