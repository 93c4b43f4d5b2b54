import { z } from "zod";
import { inputError } from "../../core/errors.js";
import { range } from "../../core/lists.js";
import { listTensors, type StoredTensor } from "../local/safetensors.js";
import { Graph } from "./onnx-graph.js";

/** The kind of DeBERTa that the graph computes: version 3, with relative positions and no absolute ones. */
const configSchema = z.object({
  model_type: z.literal("deberta-v2"),
  hidden_size: z.int(),
  num_attention_heads: z.int(),
  num_hidden_layers: z.int(),
  layer_norm_eps: z.number(),
  max_position_embeddings: z.int(),
  position_buckets: z.int().positive(),
  max_relative_positions: z.int().max(0).optional(),
  hidden_act: z.literal("gelu"),
  pooler_hidden_act: z.literal("gelu"),
  relative_attention: z.literal(true),
  share_att_key: z.literal(true),
  position_biased_input: z.literal(false),
  norm_rel_ebd: z.literal("layer_norm"),
  pos_att_type: z.union([z.string(), z.array(z.string())]).refine((kinds) => /c2p.*p2c|p2c.*c2p/.test(String(kinds))),
  type_vocab_size: z.literal(0),
  conv_kernel_size: z.literal(0).optional(),
});
type Config = z.infer<typeof configSchema>;

export function debertaConfig(json: unknown, name: string): Config {
  const { data, error } = configSchema.safeParse(json);
  if (data) return data;
  const setting = error.issues[0]?.path.join(".");
  throw inputError(`${name} has no ONNX file, and is no DeBERTa-v3 (see ${setting} in its config.json).`);
}

/**
 * Writes the network as an ONNX file that points into its checkpoints. It reads one pair of texts at a time, so it needs
 * no padding and no mask. The weights keep their full precision: in 8 bits, some chances were off by 0.2.
 */
export async function writeDeberta(config: Config, checkpoints: string[], path: string): Promise<void> {
  const graph = new Graph();
  const network = new Network(graph, (await Promise.all(checkpoints.map(listTensors))).flat(), config);
  graph.save(path, "input_ids", network.logits("input_ids"));
}

/** Which position embedding each pair of tokens takes. Near tokens have one for each distance, and far ones share. */
function positionTable({ max_position_embeddings: most, position_buckets: buckets }: Config): BigInt64Array {
  const half = buckets / 2;
  return BigInt64Array.from({ length: most * most }, (_, index) => {
    const offset = Math.floor(index / most) - (index % most);
    const distance = Math.abs(offset);
    const far = Math.ceil((Math.log(distance / half) / Math.log((most - 1) / half)) * (half - 1)) + half;
    return BigInt(Math.min(buckets + Math.sign(offset) * (distance <= half ? distance : far), 2 * buckets - 1));
  });
}

/** The position embeddings, the stretch of them that an input uses, and the place in it of each pair of tokens. */
type Positions = Record<"embeddings" | "start" | "end" | "ofQuery" | "ofKey", string>;

class Network {
  constructor(
    private readonly graph: Graph,
    private readonly tensors: StoredTensor[],
    private readonly config: Config,
  ) {}

  logits(input: string): string {
    const { graph, config } = this;
    const tokens = graph.node("Reshape", [input, graph.ints(-1)]);
    const positions = this.#positions(tokens);
    const embedded = graph.node("Gather", [this.#stored("deberta.embeddings.word_embeddings.weight"), tokens]);
    let hidden = this.#norm(graph.asFloats(embedded), "deberta.embeddings");
    for (const layer of range(config.num_hidden_layers))
      hidden = this.#layer(hidden, positions, `deberta.encoder.layer.${layer}`, layer === config.num_hidden_layers - 1);
    return this.#linear(graph.node("Gelu", [this.#linear(hidden, "pooler.dense")]), "classifier");
  }

  #positions(tokens: string): Positions {
    const { graph, config } = this;
    const length = graph.node("Shape", [tokens]);
    const square = graph.node("Concat", [length, length], { axis: 0 });
    const most = config.max_position_embeddings;
    const table = graph.node("Slice", [graph.constant(positionTable(config), [most, most]), graph.ints(0, 0), square]);
    const extreme = (op: string) => graph.node("Reshape", [graph.node(op, [table]), graph.ints(1)]);
    const start = extreme("ReduceMin");
    const places = graph.node("Sub", [table, start]);
    const forEachHead = (one: string) => graph.node("Expand", [one, graph.ints(config.num_attention_heads, 1, 1)]);
    return {
      embeddings: this.#norm(this.#weight("deberta.encoder.rel_embeddings.weight"), "deberta.encoder"),
      start,
      end: graph.node("Add", [extreme("ReduceMax"), graph.ints(1)]),
      ofQuery: forEachHead(places),
      ofKey: forEachHead(graph.node("Transpose", [places])),
    };
  }

  #layer(input: string, positions: Positions, name: string, isLast: boolean): string {
    const { graph } = this;
    // The verdict is read from the first token, so the last layer works out no other.
    const kept = (rows: string) => (isLast ? graph.node("Slice", [rows, graph.ints(0), graph.ints(1)]) : rows);
    const added = (change: string, to: string, part: string) =>
      this.#norm(graph.node("Add", [this.#linear(change, `${name}.${part}.dense`), to]), `${name}.${part}`);
    const attended = this.#attend(input, positions, `${name}.attention.self`);
    const hidden = added(kept(attended), kept(input), "attention.output");
    return added(graph.node("Gelu", [this.#linear(hidden, `${name}.intermediate.dense`)]), hidden, "output");
  }

  /** Attention scores have three parts: content to content, content to position, and position to content. */
  #attend(input: string, { embeddings, start, end, ofQuery, ofKey }: Positions, name: string): string {
    const { graph, config } = this;
    const { num_attention_heads: heads, hidden_size: width } = config;
    const byHead = (rows: string, perm = [1, 0, 2]) =>
      graph.node("Transpose", [graph.node("Reshape", [rows, graph.ints(0, heads, -1)])], { perm });
    const turned = (one: string) => graph.node("Transpose", [one], { perm: [0, 2, 1] });
    const project = (part: string) => byHead(this.#linear(input, `${name}.${part}_proj`));
    const withPositions = (content: string, part: string, places: string) => {
      const all = byHead(this.#linear(embeddings, `${name}.${part}_proj`), [1, 2, 0]);
      const products = graph.node("MatMul", [content, graph.node("Slice", [all, start, end, graph.ints(2)])]);
      return graph.node("GatherElements", [products, places], { axis: 2 });
    };
    const [query, key, value] = [project("query"), project("key"), project("value")];
    const scores = graph.node("Sum", [
      graph.node("MatMul", [query, turned(key)]),
      withPositions(query, "key", ofQuery),
      turned(withPositions(key, "query", ofKey)),
    ]);
    const shares = graph.node("Softmax", [graph.node("Mul", [scores, graph.float(((3 * width) / heads) ** -0.5)])]);
    return graph.node("Flatten", [
      graph.node("Transpose", [graph.node("MatMul", [shares, value])], { perm: [1, 0, 2] }),
    ]);
  }

  #norm(input: string, name: string): string {
    const inputs = [input, ...this.#withBias(`${name}.LayerNorm`)];
    return this.graph.node("LayerNormalization", inputs, { epsilon: this.config.layer_norm_eps });
  }

  /** Where its input is constant, as the position embeddings are, the runtime works it out once, on loading. */
  #linear(input: string, name: string): string {
    return this.graph.node("Gemm", [input, ...this.#withBias(name)], { transB: 1 });
  }

  #withBias(name: string): string[] {
    return [this.#weight(`${name}.weight`), this.#weight(`${name}.bias`)];
  }

  #weight(name: string): string {
    return this.graph.asFloats(this.#stored(name));
  }

  #stored(name: string): string {
    const tensor = this.tensors.find((one) => one.name === name);
    if (!tensor) throw inputError(`The entailment model's weights lack ${name}.`);
    return this.graph.stored(tensor);
  }
}
