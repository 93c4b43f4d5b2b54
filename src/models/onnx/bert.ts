import { z } from "zod";
import { inputError } from "../../core/errors.js";
import { range } from "../../util/lists.js";
import { Layers } from "./layers.js";
import type { GraphWriter } from "./source.js";

/** The kind of BERT that the graph computes. */
const configSchema = z.object({
  model_type: z.literal("bert"),
  hidden_size: z.int(),
  num_attention_heads: z.int(),
  num_hidden_layers: z.int(),
  layer_norm_eps: z.number().default(1e-12),
  hidden_act: z.literal("gelu"),
  position_embedding_type: z.literal("absolute").optional(),
  is_decoder: z.literal(false).optional(),
});

/** A BERT that reads its outputs from the first token, as transformers' BertForSequenceClassification does. */
export function bertWriter(json: unknown, name: string): GraphWriter {
  const { data: config, error } = configSchema.safeParse(json);
  if (!config)
    throw inputError(
      `${name} has no ONNX file, and is no plain BERT (see ${error.issues[0]?.path.join(".")} in its config.json).`,
    );
  return async (checkpoints, path) => {
    const layers = await Layers.over(checkpoints, config);
    let hidden = embeddings(layers, "bert.embeddings");
    for (const index of range(config.num_hidden_layers)) hidden = layer(layers, hidden, `bert.encoder.layer.${index}`);
    const pooled = layers.graph.node("Tanh", [layers.linear(layers.firstRow(hidden), "bert.pooler.dense")]);
    layers.graph.save(path, ["input_ids", "token_type_ids"], layers.linear(pooled, "classifier"));
  };
}

function embeddings(layers: Layers, name: string): string {
  const { graph } = layers;
  const tokens = layers.list("input_ids");
  const positions = layers.weight(`${name}.position_embeddings.weight`);
  const parts = [
    layers.embed(tokens, `${name}.word_embeddings`),
    layers.embed(layers.list("token_type_ids"), `${name}.token_type_embeddings`),
    graph.node("Slice", [positions, graph.ints(0), graph.node("Shape", [tokens])]),
  ];
  return layers.norm(graph.node("Sum", parts), name);
}

function layer(layers: Layers, input: string, name: string): string {
  const project = (part: string, perm?: number[]) =>
    layers.byHead(layers.linear(input, `${name}.attention.self.${part}`), perm);
  const scores = layers.graph.node("MatMul", [project("query"), project("key", [1, 2, 0])]);
  return layers.afterAttention(layers.attend(scores, project("value")), input, name);
}
