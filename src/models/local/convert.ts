import { constants, open, readdir, rename } from "node:fs/promises";
import { join } from "node:path";
import { inputError } from "../../core/errors.js";
import { at, sum } from "../../util/lists.js";
import type { GgufTensor } from "./gguf-header.js";
import { checkConfig, isCheckpointFile, type LlamaConfig } from "./llama-checkpoint.js";
import type { Preparation } from "./prepare.js";
import { BLOCK_VALUES, QUANTS, type Quant } from "./quantize.js";
import { listTensors, readValues, type StoredTensor } from "./safetensors.js";

/** Raise this when the output changes, so that models converted earlier are converted again. */
export const CONVERTER_VERSION = 1;

const VALUES_PER_CHUNK = 1 << 21;

const GGUF_NAMES: Record<string, string> = {
  "model.embed_tokens": "token_embd",
  "model.norm": "output_norm",
  lm_head: "output",
  input_layernorm: "attn_norm",
  post_attention_layernorm: "ffn_norm",
  "self_attn.q_proj": "attn_q",
  "self_attn.k_proj": "attn_k",
  "self_attn.v_proj": "attn_v",
  "self_attn.o_proj": "attn_output",
  "mlp.gate_proj": "ffn_gate",
  "mlp.up_proj": "ffn_up",
  "mlp.down_proj": "ffn_down",
};

interface PlannedTensor extends GgufTensor {
  stored: StoredTensor;
  /** Set for the q and k projections, whose rows are reordered within each head. */
  heads?: number;
}

/** Writes a folder of safetensors as a GGUF file, a few megabytes at a time. */
export async function convertToGguf(
  folder: string,
  target: string,
  preparation: Preparation,
  quant: Quant = "Q8_0",
): Promise<void> {
  const { ggufHeader, paddingAfter } = await import("./gguf-header.js");
  const checkpoint = await checkConfig(folder);
  const files = (await readdir(folder)).filter((name) => isCheckpointFile(name) && name.endsWith(".safetensors"));
  const stored = await Promise.all(files.sort().map((name) => listTensors(join(folder, name))));
  const tensors = stored.flat().map((tensor) => planTensor(tensor, checkpoint.config, quant));
  const total = sum(tensors.map(({ bytes }) => bytes));

  // A paused process loses its lock, and may then write beside another. Both write the same bytes, so neither empties the file.
  const output = await open(`${target}.part`, constants.O_WRONLY | constants.O_CREAT);
  try {
    await output.appendFile(ggufHeader(checkpoint, tensors, quant));
    let done = 0;
    for (const tensor of tensors) {
      for await (const chunk of convertTensor(tensor)) {
        preparation.signal?.throwIfAborted();
        await output.appendFile(chunk);
        done += chunk.length;
        preparation.onProgress?.({ step: "convert", done, total });
      }
      await output.appendFile(paddingAfter(tensor.bytes));
    }
    await output.sync();
  } finally {
    await output.close();
  }
  await rename(`${target}.part`, target);
}

function planTensor(stored: StoredTensor, config: LlamaConfig, quant: Quant): PlannedTensor {
  const [, layer, part = ""] = /^(?:model\.layers\.(\d+)\.)?(.+)\.weight$/.exec(stored.name) ?? [];
  const name = GGUF_NAMES[part];
  if (!name) throw inputError(`The model has a tensor that SmolLM lacks (${stored.name}). Use a GGUF file of it.`);
  const count = stored.shape.reduce((product, size) => product * size, 1);
  const quantized = stored.shape.length === 2 && at(stored.shape, 1) % BLOCK_VALUES === 0;
  // The matrices that tokens enter and leave by suffer most from rounding.
  const type = layer ? quant : "Q8_0";
  const keyHeads = config.num_key_value_heads ?? config.num_attention_heads;
  return {
    stored,
    name: `${layer ? `blk.${layer}.` : ""}${name}.weight`,
    shape: stored.shape,
    type: quantized ? type : "F32",
    bytes: quantized ? (count / BLOCK_VALUES) * QUANTS[type].blockBytes : count * 4,
    heads: { attn_q: config.num_attention_heads, attn_k: keyHeads }[name],
  };
}

async function* convertTensor({ stored, shape, type, heads }: PlannedTensor): AsyncGenerator<Uint8Array> {
  const width = at(shape, shape.length - 1);
  const rows = shape.length === 2 ? at(shape, 0) : 1;
  const step = heads ? rows / heads : Math.ceil(VALUES_PER_CHUNK / width);
  for (let row = 0; row < rows; row += step) {
    const read = await readValues(stored, row * width, Math.min(step, rows - row) * width);
    const values = heads ? interleaveHalves(read, width) : read;
    yield type === "F32" ? new Uint8Array(values.buffer) : QUANTS[type].quantize(values);
  }
}

/** The checkpoint rotates a head's first half against its second; llama.cpp rotates neighbouring rows. */
function interleaveHalves(head: Float32Array, width: number): Float32Array {
  const rows = head.length / width;
  const result = new Float32Array(head.length);
  for (let row = 0; row < rows; row++) {
    const source = (row >> 1) + (row & 1) * (rows / 2);
    result.set(head.subarray(source * width, (source + 1) * width), row * width);
  }
  return result;
}
