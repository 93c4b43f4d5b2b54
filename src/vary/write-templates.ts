import { Session } from "../calls/session.js";
import { afterThinking } from "../calls/thinking.js";
import { toModel } from "../calls/to-model.js";
import { failedCall, inputError } from "../core/errors.js";
import type { Model, ModelFunction } from "../core/model.js";
import { LATEST_PROMPTS } from "../prompts/versions.js";
import { at } from "../util/lists.js";

export interface WriteTemplatesOptions {
  model: Model | ModelFunction;
  template: string;
  /** How many to return, the given one first. By default, 8. */
  count?: number;
  seed?: number;
  signal?: AbortSignal;
}

const TRIES_PER_TEMPLATE = 3;

/**
 * More templates like the user's own. The model rewords only the prose between the slots, so even a small one
 * can't lose a slot. It may return fewer than `count`.
 */
export async function writeTemplates(options: WriteTemplatesOptions): Promise<string[]> {
  const { template, count = 8, seed = 0, signal } = options;
  const prompts = LATEST_PROMPTS;
  const session = new Session({ model: toModel(options.model), origin: `${seed} ${template}`, prompts, signal });
  const parts = template.split(/(\s*\{\w+\}\s*|\s*\n\s*)/);
  const prose = parts.filter((part) => !part.includes("{") && /\p{L}\S*\s+\S*\p{L}/u.test(part));
  if (prose.length === 0) throw inputError("The template has no sentence to reword. Give it an instruction.");

  const templates = new Set([template]);
  for (let attempt = 0; templates.size < count && attempt < count * TRIES_PER_TEMPLATE; attempt++) {
    const replies = await session.generate(
      prose.map((text) => ({
        purpose: "template",
        messages: [{ role: "user", content: prompts.rewordTemplate(text) }],
        temperature: 1,
        maxTokens: 32 + text.length,
        ...session.sample("template", attempt),
      })),
    );
    const lines = replies.map(({ text, finish = "stop" }) =>
      finish === "stop"
        ? (afterThinking(text) ?? "")
            .trim()
            .replace(/^(?:new )?line:\s*/i, "")
            .replace(/^"(.*)"$/, "$1")
        : "",
    );
    if (lines.some((line) => !line || /[{}\n]/.test(line))) continue;
    templates.add(parts.map((part) => (prose.includes(part) ? at(lines, prose.indexOf(part)) : part)).join(""));
  }
  if (count > 1 && templates.size === 1) {
    throw failedCall("The model wrote no usable template. Try a stronger one, or write them yourself.");
  }
  return [...templates];
}
