import { z } from "zod";
import { inputError } from "../../core/errors.js";
import { range } from "../../util/lists.js";
import { Layers } from "../onnx/layers.js";
import type { GraphWriter } from "../onnx/source.js";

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

/** The weights keep their full precision: in 8 bits, some chances were off by 0.2. */
export function debertaWriter(json: unknown, name: string): GraphWriter {
  const { data: config, error } = configSchema.safeParse(json);
  if (!config)
    throw inputError(
      `${name} has no ONNX file, and is no DeBERTa-v3 (see ${error.issues[0]?.path.join(".")} in its config.json).`,
    );
  return async (checkpoints, path) => {
    const layers = await Layers.over(checkpoints, config);
    layers.graph.save(path, ["input_ids"], logits(layers, config));
  };
}

function logits(layers: Layers, config: Config): string {
  const tokens = layers.list("input_ids");
  const positions = positionsOf(layers, tokens, config);
  let hidden = layers.norm(layers.embed(tokens, "deberta.embeddings.word_embeddings"), "deberta.embeddings");
  for (const layer of range(config.num_hidden_layers)) {
    const name = `deberta.encoder.layer.${layer}`;
    // The verdict is read from the first token, so the last layer works out no other.
    const kept = (rows: string) => (layer === config.num_hidden_layers - 1 ? layers.firstRow(rows) : rows);
    const attended = attend(layers, hidden, positions, `${name}.attention.self`);
    hidden = layers.afterAttention(kept(attended), kept(hidden), name);
  }
  return layers.linear(layers.graph.node("Gelu", [layers.linear(hidden, "pooler.dense")]), "classifier");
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

function positionsOf(layers: Layers, tokens: string, config: Config): Positions {
  const { graph } = layers;
  const length = graph.node("Shape", [tokens]);
  const square = graph.node("Concat", [length, length], { axis: 0 });
  const most = config.max_position_embeddings;
  const table = graph.node("Slice", [graph.constant(positionTable(config), [most, most]), graph.ints(0, 0), square]);
  const extreme = (op: string) => graph.node("Reshape", [graph.node(op, [table]), graph.ints(1)]);
  const start = extreme("ReduceMin");
  const places = graph.node("Sub", [table, start]);
  const forEachHead = (one: string) => graph.node("Expand", [one, graph.ints(config.num_attention_heads, 1, 1)]);
  return {
    embeddings: layers.norm(layers.weight("deberta.encoder.rel_embeddings.weight"), "deberta.encoder"),
    start,
    end: graph.node("Add", [extreme("ReduceMax"), graph.ints(1)]),
    ofQuery: forEachHead(places),
    ofKey: forEachHead(graph.node("Transpose", [places])),
  };
}

/** Attention scores have three parts: content to content, content to position, and position to content. */
function attend(layers: Layers, input: string, { embeddings, start, end, ofQuery, ofKey }: Positions, name: string) {
  const { graph } = layers;
  const turned = (one: string) => graph.node("Transpose", [one], { perm: [0, 2, 1] });
  const project = (part: string) => layers.byHead(layers.linear(input, `${name}.${part}_proj`));
  const withPositions = (content: string, part: string, places: string) => {
    const all = layers.byHead(layers.linear(embeddings, `${name}.${part}_proj`), [1, 2, 0]);
    const products = graph.node("MatMul", [content, graph.node("Slice", [all, start, end, graph.ints(2)])]);
    return graph.node("GatherElements", [products, places], { axis: 2 });
  };
  const [query, key, value] = [project("query"), project("key"), project("value")];
  const parts = [
    graph.node("MatMul", [query, turned(key)]),
    withPositions(query, "key", ofQuery),
    turned(withPositions(key, "query", ofKey)),
  ];
  return layers.attend(graph.node("Sum", parts), value, parts.length);
}
