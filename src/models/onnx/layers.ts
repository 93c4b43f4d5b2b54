import { inputError } from "../../core/errors.js";
import { listTensors, type StoredTensor } from "../local/safetensors.js";
import { Graph } from "./graph.js";

interface Sizes {
  hidden_size: number;
  num_attention_heads: number;
  layer_norm_eps: number;
}

/**
 * The parts that BERT and its relatives share, added to a graph over a checkpoint's weights. The graph reads one input at
 * a time, a row for each token, so it needs no padding and no mask.
 */
export class Layers {
  readonly graph = new Graph();

  private constructor(
    private readonly tensors: StoredTensor[],
    private readonly sizes: Sizes,
  ) {}

  static async over(checkpoints: string[], sizes: Sizes): Promise<Layers> {
    return new Layers((await Promise.all(checkpoints.map(listTensors))).flat(), sizes);
  }

  /** One of the graph's inputs, as a plain list. */
  list(input: string): string {
    return this.graph.node("Reshape", [input, this.graph.ints(-1)]);
  }

  embed(ids: string, name: string): string {
    return this.graph.asFloats(this.graph.node("Gather", [this.#stored(`${name}.weight`), ids]));
  }

  firstRow(rows: string): string {
    return this.graph.node("Slice", [rows, this.graph.ints(0), this.graph.ints(1)]);
  }

  byHead(rows: string, perm = [1, 0, 2]): string {
    const { graph, sizes } = this;
    const parted = graph.node("Reshape", [rows, graph.ints(0, sizes.num_attention_heads, -1)]);
    return graph.node("Transpose", [parted], { perm });
  }

  /** Each head's values, weighted by its attention scores. Those are the sum of so many `parts`. */
  attend(scores: string, values: string, parts = 1): string {
    const { graph, sizes } = this;
    const scale = ((parts * sizes.hidden_size) / sizes.num_attention_heads) ** -0.5;
    const shares = graph.node("Softmax", [graph.node("Mul", [scores, graph.float(scale)])]);
    const mixed = graph.node("MatMul", [shares, values]);
    return graph.node("Flatten", [graph.node("Transpose", [mixed], { perm: [1, 0, 2] })]);
  }

  /** The rest of an encoder's layer, once its input has been attended to. */
  afterAttention(attended: string, input: string, name: string): string {
    const { graph } = this;
    const added = (change: string, to: string, part: string) =>
      this.norm(graph.node("Add", [this.linear(change, `${name}.${part}.dense`), to]), `${name}.${part}`);
    const hidden = added(attended, input, "attention.output");
    return added(graph.node("Gelu", [this.linear(hidden, `${name}.intermediate.dense`)]), hidden, "output");
  }

  norm(input: string, name: string): string {
    const inputs = [input, ...this.#withBias(`${name}.LayerNorm`)];
    return this.graph.node("LayerNormalization", inputs, { epsilon: this.sizes.layer_norm_eps });
  }

  /** Where its input is constant, the runtime works it out once, on loading. */
  linear(input: string, name: string): string {
    return this.graph.node("Gemm", [input, ...this.#withBias(name)], { transB: 1 });
  }

  weight(name: string): string {
    return this.graph.asFloats(this.#stored(name));
  }

  #withBias(name: string): string[] {
    return [this.weight(`${name}.weight`), this.weight(`${name}.bias`)];
  }

  #stored(name: string): string {
    const tensor = this.tensors.find((one) => one.name === name);
    if (!tensor) throw inputError(`The model's weights lack ${name}.`);
    return this.graph.stored(tensor);
  }
}
