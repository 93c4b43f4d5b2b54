import type { LlamaModel, Token } from "node-llama-cpp";
import type { Message } from "../../core/model.js";
import { at } from "../../util/lists.js";
import { createChatRenderer } from "./chat-template.js";

export type PromptTokenizer = (messages: Message[], replyStart?: string) => Token[];

/** For a base model, which has no turns. */
const PLAIN_TEMPLATE = "{% for message in messages %}{{ message.content + '\n\n' }}{% endfor %}";
const PLACEHOLDER = /\uE000(\d+)\uE001/;

/** Turns messages into tokens by the model's own chat template, keeping the chat markers in users' text as text. */
export function createPromptTokenizer(model: LlamaModel): PromptTokenizer {
  const { bos, bosString, eosString, shouldPrependBosToken } = model.tokens;
  const render = createChatRenderer(model.fileInfo.metadata.tokenizer?.chat_template ?? PLAIN_TEMPLATE, {
    bos_token: bosString ?? "",
    eos_token: eosString ?? "",
  });
  const holdsMarker = (text: string) =>
    PLACEHOLDER.test(text) || model.tokenize(text, true).join() !== model.tokenize(text, false).join();

  return (messages, replyStart = "") => {
    // Only text with a marker is tokenised apart. The rest is tokenised whole, exactly as in training.
    const texts = [...messages.map(({ content }) => content), replyStart];
    const safe = texts.map((text, index) => (holdsMarker(text) ? `\uE000${index}\uE001` : text));
    const prompt = render(messages.map(({ role }, index) => ({ role, content: at(safe, index) }))) + safe.at(-1);
    const tokens = prompt.split(PLACEHOLDER).flatMap((part, index) => {
      const spacing = index > 0 ? "trimLeadingSpace" : undefined;
      return index % 2 ? model.tokenize(at(texts, Number(part)), false, spacing) : model.tokenize(part, true, spacing);
    });
    return shouldPrependBosToken && bos !== null && tokens[0] !== bos ? [bos, ...tokens] : tokens;
  };
}
