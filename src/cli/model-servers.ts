import { existsSync } from "node:fs";
import { findServer } from "../models/remote/providers.js";
import type { ModelFlags } from "./model-flags.js";

/** A second model is on the main one's server only if its name says nothing else. */
export function namesItsOwn(name: string): boolean {
  return /^(?:hf:|nli(?::|$))/.test(name) || existsSync(name) || Boolean(findServer(name, undefined, {}, false));
}

/** Gives a model's headers by its name. Like a key, they go to one server alone: that of the first model that has one. */
export function headerRule({ model, baseUrl, header, panel = [], escalate, judge, rewriter }: ModelFlags) {
  const serverOf = (name: string | undefined) => {
    if (name === undefined) return undefined;
    return findServer(name, name === model || !namesItsOwn(name) ? baseUrl : undefined, process.env, false)?.baseURL;
  };
  const home = [model, ...panel, escalate, judge, rewriter].map(serverOf).find(Boolean);
  return (name: string | undefined) => (serverOf(name) === home ? header : undefined);
}
