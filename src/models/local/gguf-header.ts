import { type GGUFTypedMetadata, serializeGgufMetadata, GGUFValueType as Type } from "@huggingface/gguf";
import { range } from "../../util/lists.js";
import type { Checkpoint, Tokenizer } from "./llama-checkpoint.js";
import type { Quant } from "./quantize.js";

export interface GgufTensor {
  name: string;
  shape: number[];
  type: "F32" | Quant;
  bytes: number;
}

const TENSOR_TYPES = { F32: 0, Q4_0: 2, Q8_0: 8 };
const TOKEN_TYPES = { normal: 1, control: 3, added: 4, unused: 5 };
const FILE_TYPES = { Q4_0: 2, Q8_0: 7 };
const ALIGNMENT = 32;

export function paddingAfter(bytes: number): Buffer {
  return Buffer.alloc((ALIGNMENT - (bytes % ALIGNMENT)) % ALIGNMENT);
}

/** Everything in a GGUF file that comes before the tensors' data. */
export function ggufHeader(checkpoint: Checkpoint, tensors: GgufTensor[], quant: Quant): Buffer {
  const entries = { ...modelEntries(checkpoint, quant), ...tokenizerEntries(checkpoint) };
  const metadata = {
    version: { type: Type.UINT32, value: 3 },
    tensor_count: { type: Type.UINT64, value: BigInt(tensors.length) },
    kv_count: { type: Type.UINT64, value: BigInt(Object.keys(entries).length) },
    ...entries,
  };
  // The library stops at the metadata, so the list of tensors and the padding follow by hand.
  const parts = [serializeGgufMetadata(metadata as GGUFTypedMetadata, { alignment: 1 })];
  let offset = 0;
  for (const tensor of tensors) {
    parts.push(describeTensor(tensor, offset));
    offset += tensor.bytes + paddingAfter(tensor.bytes).length;
  }
  const header = Buffer.concat(parts);
  return Buffer.concat([header, paddingAfter(header.length)]);
}

function describeTensor({ name, shape, type }: GgufTensor, offset: number): Buffer {
  const u32 = (value: number) => new Uint8Array(Uint32Array.of(value).buffer);
  const u64 = (value: number) => new Uint8Array(BigUint64Array.of(BigInt(value)).buffer);
  const dimensions = shape.toReversed().map(u64);
  const head = [u64(name.length), Buffer.from(name), u32(shape.length)];
  return Buffer.concat([...head, ...dimensions, u32(TENSOR_TYPES[type]), u64(offset)]);
}

const integer = (value: number) => ({ type: Type.UINT32, value });
const float = (value: number) => ({ type: Type.FLOAT32, value });
const text = (value: string) => ({ type: Type.STRING, value });
const list = (subType: Type, value: unknown[]) => ({ type: Type.ARRAY, subType, value });

function modelEntries({ config }: Checkpoint, quant: Quant) {
  const name = config.model_type ?? "llama";
  const headSize = config.head_dim ?? config.hidden_size / config.num_attention_heads;
  return {
    "general.architecture": text(name),
    "general.file_type": integer(FILE_TYPES[quant]),
    "general.quantization_version": integer(2),
    [`${name}.vocab_size`]: integer(config.vocab_size),
    [`${name}.context_length`]: integer(config.max_position_embeddings),
    [`${name}.embedding_length`]: integer(config.hidden_size),
    [`${name}.feed_forward_length`]: integer(config.intermediate_size),
    [`${name}.block_count`]: integer(config.num_hidden_layers),
    [`${name}.attention.head_count`]: integer(config.num_attention_heads),
    [`${name}.attention.head_count_kv`]: integer(config.num_key_value_heads ?? config.num_attention_heads),
    [`${name}.attention.key_length`]: integer(headSize),
    [`${name}.attention.value_length`]: integer(headSize),
    [`${name}.attention.layer_norm_rms_epsilon`]: float(config.rms_norm_eps),
    [`${name}.rope.dimension_count`]: integer(headSize),
    [`${name}.rope.freq_base`]: float(config.rope_theta ?? config.rope_parameters?.rope_theta ?? 10_000),
  };
}

function tokenizerEntries({ config, tokenizer, splitter, chatTemplate }: Checkpoint) {
  const tokens = vocabulary(tokenizer, config.vocab_size);
  const merges = tokenizer.model.merges.map((merge) => (typeof merge === "string" ? merge : merge.join(" ")));
  return {
    "tokenizer.ggml.model": text("gpt2"),
    "tokenizer.ggml.pre": text(splitter),
    "tokenizer.ggml.tokens": list(Type.STRING, tokens.texts),
    "tokenizer.ggml.token_type": list(Type.INT32, tokens.types),
    "tokenizer.ggml.merges": list(Type.STRING, merges),
    "tokenizer.ggml.bos_token_id": integer(config.bos_token_id),
    "tokenizer.ggml.eos_token_id": integer([config.eos_token_id].flat()[0] ?? 0),
    "tokenizer.ggml.add_bos_token": { type: Type.BOOL, value: false },
    ...(chatTemplate && { "tokenizer.chat_template": text(chatTemplate) }),
  };
}

function vocabulary(tokenizer: Tokenizer, size: number): { texts: string[]; types: number[] } {
  const texts = range(size).map((id) => `[PAD${id}]`);
  const types = texts.map(() => TOKEN_TYPES.unused);
  for (const [content, id] of Object.entries(tokenizer.model.vocab)) {
    texts[id] = content;
    types[id] = TOKEN_TYPES.normal;
  }
  for (const { id, content, special } of tokenizer.added_tokens) {
    texts[id] = content;
    types[id] = special ? TOKEN_TYPES.control : TOKEN_TYPES.added;
  }
  return { texts, types };
}
