import { existsSync } from "node:fs";
import { advice, inputError, option } from "../core/errors.js";
import type { Model } from "../core/model.js";
import { defined } from "../util/lists.js";
import type { LocalModelOptions } from "./local/local-model.js";
import { holdsKey, layered, parseHeaders } from "./remote/headers.js";
import { type OpenAICompatibleOptions, openaiCompatible } from "./remote/openai-compatible.js";
import { findServer } from "./remote/providers.js";

/** Each kind of model takes the options that are for it. An empty `apiKey` lets a provider's own be missing. */
export type OpenModelOptions = Partial<Omit<OpenAICompatibleOptions, "model">> &
  LocalModelOptions & {
    /** One or more headers, each as "Name: value". */
    header?: string | string[];
  };

/** The model that `--model` would name: by default, the embedded one. Keys come from the environment. */
export async function openModel(name?: string, options: OpenModelOptions = {}): Promise<Model> {
  const { baseURL, apiKey, header = [] } = options;
  if (baseURL && name === undefined)
    throw inputError(
      `${option("baseURL")} needs ${advice("a model", "--model")}, with the name that the server knows the model by.`,
    );
  const headers = layered(options.headers, parseHeaders(header));
  const needsKey = apiKey === undefined && !holdsKey(headers);
  const server = name === undefined ? undefined : findServer(name, baseURL, process.env, needsKey);
  if (server) return openaiCompatible({ ...server, ...defined(options), headers, apiKey: apiKey || server.apiKey });
  if (name !== undefined && !name.startsWith("hf:") && !existsSync(name) && !/\.gguf$|^[./~]/i.test(name)) {
    throw inputError(
      `"${name}" is no file and names no provider. Write it as openai:NAME (or anthropic:, google:, openrouter:, ollama:, lmstudio:, hf:), or add ${option("baseURL")}.`,
    );
  }
  const misplaced = options.api ? "api" : header.length > 0 && "header";
  if (misplaced)
    throw inputError(`${option(misplaced)} is for a model on a server, and this one runs in this process.`);
  const { localModel } = await import("./local/local-model.js");
  return localModel(name, options);
}

/** Whatever name a call gives, an address with one of Azure's deployments leads to that one, so it can't serve a second model. */
export function checkServesOthers(baseURL = "", name: string): void {
  const [, resource, deployment] = /^([^?]*\/openai)\/deployments\/([^/?]+)/.exec(baseURL) ?? [];
  if (deployment)
    throw inputError(
      `${option("baseURL")} names the deployment ${deployment}, which would answer for ${name} too. Give ${resource}/v1, and name each model by its deployment.`,
    );
}
