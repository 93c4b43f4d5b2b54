import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { inputError } from "../../core/errors.js";
import { tryParseJson } from "../../util/json.js";

export interface LlamaConfig {
  model_type?: string;
  hidden_size: number;
  intermediate_size: number;
  num_hidden_layers: number;
  num_attention_heads: number;
  num_key_value_heads?: number;
  head_dim?: number;
  max_position_embeddings: number;
  rms_norm_eps: number;
  vocab_size: number;
  bos_token_id: number;
  eos_token_id: number | number[];
  rope_theta?: number;
  rope_scaling?: unknown;
  rope_parameters?: { rope_theta?: number; rope_type?: string };
  /** For each layer of SmolLM3, 0 where it ignores positions. */
  no_rope_layers?: number[];
}

export interface Tokenizer {
  added_tokens: { id: number; content: string; special: boolean }[];
  pre_tokenizer?: { pretokenizers?: { type: string; pattern?: { Regex?: string } }[] };
  model: { vocab: Record<string, number>; merges: (string | string[])[] };
}

export interface Checkpoint {
  config: LlamaConfig;
  tokenizer: Tokenizer;
  /** llama.cpp's name for the way that text is split before it is tokenised. */
  splitter: string;
  chatTemplate?: string;
}

const LLAMA_3_WORDS = String.raw`(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+`;

/** By `model_type`, which is also llama.cpp's name for each. */
const ARCHITECTURES = new Map([
  ["llama", { steps: "Digits,ByteLevel", splitter: "smollm" }],
  ["smollm3", { steps: `${LLAMA_3_WORDS},ByteLevel`, splitter: "llama-bpe" }],
]);

export function isCheckpointFile(name: string): boolean {
  return /^(config\.json|tokenizer(_config)?\.json|chat_template\.jinja|model[^/]*\.safetensors)$/.test(name);
}

/** Reads a checkpoint's description, and refuses any that the converter would get wrong. */
export async function checkConfig(folder: string, name = folder): Promise<Checkpoint> {
  const text = (file: string) => readFile(join(folder, file), "utf8").catch(() => undefined);
  const json = async <T>(file: string) => tryParseJson((await text(file)) ?? "") as T | undefined;
  const refuse = (reason: string) =>
    inputError(`${name} ${reason}, and only SmolLM2 and SmolLM3 are converted. Use a GGUF file of this model.`);

  const config = await json<LlamaConfig>("config.json");
  const known = ARCHITECTURES.get(config?.model_type ?? "");
  if (!config || !known) throw refuse(`has the architecture "${config?.model_type ?? "unknown"}"`);
  if (config.rope_scaling || (config.rope_parameters?.rope_type ?? "default") !== "default") {
    throw refuse("scales its positions");
  }
  // llama.cpp takes it for granted that they are every fourth.
  if (config.no_rope_layers?.some((uses, layer) => !uses !== (layer % 4 === 3)))
    throw refuse("ignores positions in other layers");
  const tokenizer = await json<Tokenizer>("tokenizer.json");
  const steps = tokenizer?.pre_tokenizer?.pretokenizers?.map(({ type, pattern }) => pattern?.Regex ?? type).join();
  if (!tokenizer || steps !== known.steps) throw refuse("has another tokenizer");
  const settings = await json<{ chat_template?: string }>("tokenizer_config.json");
  const chatTemplate = (await text("chat_template.jinja")) ?? settings?.chat_template;
  return { config, tokenizer, splitter: known.splitter, chatTemplate };
}
