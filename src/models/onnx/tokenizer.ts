import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { Tokenizer } from "@huggingface/tokenizers";
import type { Tokens } from "./network.js";

/** One text or a pair, with the markers that the model expects around them. */
export type Encode = (text: string, second?: string) => Tokens;

export async function openTokenizer(folder: string): Promise<Encode> {
  const definition = JSON.parse(await readFile(join(folder, "tokenizer.json"), "utf8"));
  const tokenizer = new Tokenizer(definition, {});
  const added: { content: string; special: boolean }[] = definition.added_tokens ?? [];
  const markers = added.filter(({ special }) => special).map(({ content }) => content);
  // A marker such as [SEP] in a user's text gets a space in it, or it would end the text.
  const asText = (text: string) =>
    markers.reduce((rest, marker) => rest.replaceAll(marker, `${marker[0]} ${marker.slice(1)}`), text);
  return (text, second) =>
    tokenizer.encode(asText(text), { text_pair: second && asText(second), return_token_type_ids: true });
}
