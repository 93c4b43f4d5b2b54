import { inputError } from "../../core/errors.js";
import type { Api } from "../../core/model.js";
import { own } from "../../util/json.js";
import type { OpenAICompatibleOptions } from "./openai-compatible.js";

interface Provider {
  baseURL: string;
  /** The variables that may hold its key. None for a server on this machine. */
  keys: string[];
  api?: Api;
}

const PROVIDERS: Record<string, Provider> = {
  openai: { baseURL: "https://api.openai.com/v1", keys: ["OPENAI_API_KEY"] },
  anthropic: { baseURL: "https://api.anthropic.com/v1", keys: ["ANTHROPIC_API_KEY"], api: "messages" },
  google: {
    baseURL: "https://generativelanguage.googleapis.com/v1beta/openai",
    keys: ["GEMINI_API_KEY", "GOOGLE_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY"],
  },
  openrouter: { baseURL: "https://openrouter.ai/api/v1", keys: ["OPENROUTER_API_KEY"] },
  ollama: { baseURL: "http://127.0.0.1:11434/v1", keys: [] },
  lmstudio: { baseURL: "http://127.0.0.1:1234/v1", keys: [] },
};

/** How to reach `provider:NAME`, or a bare name at `baseURL`. Undefined if it is neither. A key goes only to its own provider. */
export function findServer(
  name: string,
  baseURL: string | undefined,
  env: Record<string, string | undefined>,
  needsKey = true,
): Pick<OpenAICompatibleOptions, "model" | "baseURL" | "apiKey" | "api"> | undefined {
  const [prefix = "", ...rest] = name.split(":");
  const provider = rest.length > 0 ? own(PROVIDERS, prefix) : undefined;
  if (!provider) return baseURL ? { model: name, baseURL, apiKey: env.HOWSURE_API_KEY } : undefined;
  const apiKey = provider.keys.map((variable) => env[variable]).find(Boolean);
  if (needsKey && !apiKey && provider.keys.length > 0 && !baseURL)
    throw inputError(`${name} needs a key. Set ${provider.keys[0]}.`);
  // Whoever sets OPENAI_BASE_URL has a key that belongs to that address.
  const usual = (prefix === "openai" && env.OPENAI_BASE_URL) || provider.baseURL;
  return { model: rest.join(":"), baseURL: baseURL ?? usual, apiKey, api: provider.api };
}
