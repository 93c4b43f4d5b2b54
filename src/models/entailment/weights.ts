import { inputError } from "../../core/errors.js";
import { listTensors, readValues, type StoredTensor } from "../local/safetensors.js";
import type { Graph } from "./onnx-graph.js";

/** Each block of this many weights is stored as one scale and a byte for each, in which `ZERO` stands for 0. */
export const BLOCK = 64;
export const ZERO = 128;
/** The runtime's name for multiplying in 8 bits, with the input quantised in blocks too. */
const EIGHT_BIT_ARITHMETIC = 4;

/** A checkpoint's tensors, as parts of a graph. */
export class Weights {
  private constructor(
    private readonly tensors: StoredTensor[],
    private readonly graph: Graph,
  ) {}

  static async open(checkpoints: string[], graph: Graph): Promise<Weights> {
    return new Weights((await Promise.all(checkpoints.map(listTensors))).flat(), graph);
  }

  async #read(name: string): Promise<{ values: Float32Array; shape: number[] }> {
    const tensor = this.tensors.find((one) => one.name === name);
    if (!tensor) throw inputError(`The entailment model's weights lack ${name}.`);
    const count = tensor.shape.reduce((product, size) => product * size);
    return { values: await readValues(tensor, 0, count), shape: tensor.shape };
  }

  async whole(name: string): Promise<string> {
    const { values, shape } = await this.#read(name);
    return this.graph.constant(values, shape);
  }

  async withBias(name: string): Promise<string[]> {
    return [await this.whole(`${name}.weight`), await this.whole(`${name}.bias`)];
  }

  async quantized(name: string): Promise<{ bytes: string; scales: string; rows: number; columns: number }> {
    const { values, shape } = await this.#read(name);
    const [rows = 0, columns = 0] = shape;
    const { bytes, scales } = quantize(values);
    const blocks = [rows, columns / BLOCK];
    return {
      bytes: this.graph.constant(bytes, [...blocks, BLOCK]),
      scales: this.graph.constant(scales, blocks),
      rows,
      columns,
    };
  }

  /** A linear layer in 8 bits. */
  async linear(input: string, name: string): Promise<string> {
    const { bytes, scales, rows, columns } = await this.quantized(`${name}.weight`);
    const settings = { K: columns, N: rows, bits: 8, block_size: BLOCK, accuracy_level: EIGHT_BIT_ARITHMETIC };
    const product = this.graph.node("MatMulNBits", [input, bytes, scales], settings);
    return this.graph.node("Add", [product, await this.whole(`${name}.bias`)]);
  }

  /** A linear layer in full precision. If its input is constant, the runtime works it out once, on loading. */
  async exact(input: string, name: string): Promise<string> {
    return this.graph.node("Gemm", [input, ...(await this.withBias(name))], { transB: 1 });
  }
}

function quantize(values: Float32Array): { bytes: Uint8Array; scales: Float32Array } {
  const bytes = new Uint8Array(values.length);
  const scales = new Float32Array(values.length / BLOCK);
  for (let start = 0; start < values.length; start += BLOCK) {
    let largest = Number.MIN_VALUE;
    for (let index = start; index < start + BLOCK; index++)
      largest = Math.max(largest, Math.abs(values[index] as number));
    scales[start / BLOCK] = largest / 127;
    for (let index = start; index < start + BLOCK; index++)
      bytes[index] = ((values[index] as number) / largest) * 127 + ZERO + 0.5;
  }
  return { bytes, scales };
}
