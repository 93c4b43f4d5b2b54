import { factsOf } from "../calls/model-facts.js";
import type { Models } from "../calls/roles.js";
import { inputError } from "../core/errors.js";
import type { Model } from "../core/model.js";
import { readProfile } from "../files/stored.js";
import { Account } from "../models/account.js";
import type { BatchProgress } from "../models/batch/queue.js";
import { inBatches } from "../models/batch/with-batch.js";
import { checkServesOthers, openModel } from "../models/by-name.js";
import { cacheName } from "../models/cache/key.js";
import { openCache } from "../models/cache/store.js";
import { withCache } from "../models/cache/with-cache.js";
import { dryRunModel } from "../models/dry-run.js";
import type { ModelProgress } from "../models/local/prepare.js";
import { callBudget, withSpending } from "../models/spending.js";
import { counted } from "../util/format.js";
import { installRuntime } from "./install-runtime.js";
import type { ModelFlags } from "./model-flags.js";
import { headerRule, namesItsOwn } from "./model-servers.js";
import { startProgress } from "./progress.js";
import { trackSpending } from "./spent.js";
import { say } from "./terminal.js";

interface OpenFlags extends ModelFlags {
  dryRun?: boolean;
  claims?: boolean;
  profile?: string;
  /** The models are only named, for an estimate or for workers, so they need no key. */
  keyless?: boolean;
  /** More models that may answer in place of `model`, within the same budget. */
  alternatives?: string[];
}

interface OpenedModels extends Models {
  bare: Model;
  alternatives: { bare: Model; model: Model }[];
  /** For a command that waits for work: its first request shouldn't wait for a download. */
  loadNow(): Promise<void>;
}

/** The models that the flags name, behind the budget and the cache. With `dryRun`, nothing is called. */
export async function openModels(flags: OpenFlags): Promise<OpenedModels> {
  const { dryRun = false } = flags;
  checkNames(flags);
  const headerFor = headerRule(flags);
  const bare = await openNamed(flags.model, flags.baseUrl, { ...flags, header: headerFor(flags.model) });
  const cache = (flags.cache ?? flags.cacheDir !== undefined) ? await openCache(flags.cacheDir) : undefined;
  if (flags.batch && flags.keyless)
    throw inputError("With --queue the workers make the calls, so it takes no --batch.");
  if (flags.batch && !cache)
    throw inputError("--batch records its batches in the cache, so it can't go with --no-cache.");
  const embedded: (Model & { load?(): Promise<unknown> })[] = [bare];
  const budgeted = flags.maxCalls === undefined ? undefined : callBudget(flags.maxCalls);
  const wrap = (live: Model, hasBatches = true) => {
    const model =
      cache && flags.batch && hasBatches
        ? inBatches(live, cache, { concurrency: flags.concurrency, onProgress: sayBatch })
        : live;
    // The cache knows whether the model has log-probabilities, which decides what a dry run should count.
    if (cache?.lacksLogprobs(cacheName(model))) factsOf(model).logprobs ??= false;
    const inner = dryRun ? dryRunModel(model) : (budgeted?.(model) ?? model);
    return cache ? withCache(inner, cache, { readOnly: dryRun, onWait: sayWaiting }) : inner;
  };
  const other = async (name: string) => {
    const { baseUrl, api } = namesItsOwn(name) ? ({} as OpenFlags) : flags;
    const hasBatches = baseUrl !== undefined || /^(?:openai|anthropic):/.test(name);
    const own = { api, header: headerFor(name), reasoningEffort: undefined };
    if (name !== flags.model) checkServesOthers(baseUrl, name);
    return wrap(await openNamed(name, baseUrl, { ...flags, ...own }), hasBatches);
  };
  const helper = (name?: string) => (name === undefined ? undefined : other(name));
  // The entailment model is free, so it stands outside the budget of calls.
  const entailing = async (name: string) => {
    const { nliJudge } = await import("../models/entailment/nli-judge.js");
    const options = { ...flags, onProgress: modelProgress(), installRuntime };
    const judge = await nliJudge(name.slice("nli:".length) || undefined, options);
    embedded.push(judge);
    const inner = dryRun ? dryRunModel(judge) : judge;
    return cache ? withCache(inner, cache, { readOnly: dryRun }) : inner;
  };
  const judge = flags.judge ?? (await defaultJudge(flags));
  const models = {
    model: wrap(bare),
    panel: flags.panel && (await Promise.all(flags.panel.map((name) => other(name)))),
    escalate: await helper(flags.escalate),
    judge: await (judge?.match(/^nli(:|$)/) ? entailing(judge) : helper(judge)),
    rewriter: await helper(flags.rewriter),
  };
  const price = flags.price?.findLast(({ model }) => model === undefined);
  const { maxCost } = flags;
  const account = new Account(dryRun ? Infinity : maxCost);
  if (!dryRun && !flags.keyless) trackSpending(account);
  const { price: _, maxCost: __, ...metered } = await withSpending({ ...models, price, maxCost }, account);
  const alternatives: OpenedModels["alternatives"] = [];
  for (const name of flags.alternatives ?? []) {
    const header = flags.baseUrl === undefined ? headerFor(name) : flags.header;
    checkServesOthers(flags.baseUrl, name);
    const live = await openNamed(name, flags.baseUrl, { ...flags, header });
    embedded.push(live);
    alternatives.push({
      bare: live,
      model: (await withSpending({ model: wrap(live), price, maxCost }, account)).model,
    });
  }
  const loadNow = async () => {
    for (const model of embedded) await model.load?.();
  };
  return { bare, alternatives, loadNow, ...metered };
}

/** The embedded chat model is a poor judge of claims, and checking a given answer should not download it. */
async function defaultJudge({ model, claims, profile }: OpenFlags): Promise<string | undefined> {
  if (model !== undefined) return undefined;
  return claims || (profile !== undefined && (await readProfile(profile)).method?.claims) ? "nli" : undefined;
}

function checkNames({ model, panel = [], escalate, judge, rewriter, price = [], alternatives = [] }: OpenFlags): void {
  const answering = [model, ...panel];
  const repeat = answering.find((name, index) => answering.indexOf(name) < index);
  if (repeat) throw inputError(`${repeat} is in the panel twice. --model is a member already.`);
  const stray = price.find(
    (one) => one.model !== undefined && ![...answering, ...alternatives, escalate, judge, rewriter].includes(one.model),
  );
  if (model && price.some((one) => one.model === model) && price.some((one) => one.model === undefined))
    throw inputError(`--price gives ${model} two prices, since one without a name is its price too. Name each model.`);
  if (stray) throw inputError(`--price names ${stray.model}, which is not one of the models in use.`);
}

function openNamed(name: string | undefined, baseURL: string | undefined, flags: OpenFlags): Promise<Model> {
  const { api, concurrency, retries, reasoningEffort, reasoningTokens, timeout, replyStart, threads } = flags;
  return openModel(name, {
    baseURL,
    apiKey: flags.keyless || flags.dryRun ? "" : undefined,
    concurrency,
    retries,
    api,
    header: flags.header,
    reasoningEffort,
    reasoningTokens,
    price: flags.price?.findLast(({ model }) => model !== undefined && model === name),
    capabilities: replyStart ? { replyStart } : undefined,
    timeoutMs: timeout && timeout * 1000,
    threads,
    onProgress: modelProgress(),
  });
}

let hasWaited = false;

function sayWaiting(): void {
  if (!hasWaited) say("Another run on this cache is making some of the same calls. This one will use its replies.");
  hasWaited = true;
}

function sayBatch({ step, id, calls }: BatchProgress): void {
  const batch = `batch ${id}, of ${counted(calls, "call")}`;
  if (step === "sent") say(`Sent ${batch}. It can take 24 hours. If this run stops, the same command picks it up.`);
  else if (step === "too-large") say(`The provider's queue has no room for ${batch}. Sending smaller ones in turn.`);
  else say(step === "found" ? `Found ${batch}, from an earlier run.` : `The batch ${id} has ended.`);
}

const STEPS = {
  wait: "Another process is preparing this model. Waiting for it.",
  download: "Downloading the model. This happens once, and resumes if interrupted.",
  convert: "Converting its weights.",
  install: "Installing ONNX Runtime, which runs the model. This happens once.",
};

export function modelProgress(): (progress: ModelProgress) => void {
  const megabytes = (done: number, total: number) => `${Math.round(done / 1e6)}/${Math.round(total / 1e6)} MB`;
  let current: { step: string; total: number; resumedAt: number; show: ReturnType<typeof startProgress> } | undefined;
  return ({ step, done, total }) => {
    if (current?.step !== step) say(STEPS[step]);
    if (current?.step !== step || current.total !== total)
      current = { step, total, resumedAt: done, show: startProgress(step, megabytes) };
    current.show(done, total, current.resumedAt);
  };
}
