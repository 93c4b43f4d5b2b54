import { inputError, quote } from "../core/errors.js";
import type { Model } from "../core/model.js";
import type { AskOptions } from "../rater/options.js";
import { type Upstream, upstreamOf } from "./upstream.js";

/** One of the models that a server answers with. */
export interface ServedModel {
  /** How its replies are rated. */
  settings: AskOptions;
  /** The model without its cache, for clients' own requests. */
  bare: Model;
  /** Its name in a list of models, which requests must then choose from. A lone model has none, and takes every request. */
  listedAs?: string;
}

export interface Served {
  settings: AskOptions;
  upstream: Upstream;
}

export class UnknownModel extends Error {}

export type ServedModels = ReturnType<typeof servedModels>;

export function servedModels(models: ServedModel[]) {
  const all = models.map(({ settings, bare, listedAs }) => ({ settings, listedAs, upstream: upstreamOf(bare) }));
  const names = all.map(({ upstream }) => upstream.name);
  const repeat = names.find((name, index) => names.indexOf(name) < index);
  if (repeat) throw inputError(`Two of the models are called ${repeat}, so a request couldn't say which it means.`);
  const first = all[0] as (typeof all)[number];
  const find = (name: unknown): Served | undefined =>
    all.find(({ upstream, listedAs }) => name === upstream.name || name === listedAs);
  return {
    all: all as Served[],
    first: first as Served,
    find,
    /** The model that answers a request for this name. */
    named(name: unknown): Served {
      const found = name === undefined || first.listedAs === undefined ? first : find(name);
      if (!found) throw new UnknownModel(`This server has no model ${quote(name)}. It has: ${names.join(", ")}.`);
      return found;
    },
    /** The same, where a name is never ignored: only a list of models gives a request the choice. */
    chosen(name: string | undefined): Served {
      if (name !== undefined && first.listedAs === undefined)
        throw inputError('The request is not valid in "model": this server has only one.');
      return this.named(name);
    },
  };
}
