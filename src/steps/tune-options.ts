import type { Models } from "../calls/roles.js";
import type { Api } from "../core/model.js";
import type { SourceOptions } from "../sources/source.js";
import type { Comparison } from "../tuning/compare-replay.js";
import type { Tuned } from "../tuning/fit-profile.js";
import type { TuneOptions } from "../tuning/tune.js";

/** No model is needed where the scores are there already. `groupBy` names a column. */
export interface TuneFileOptions extends TuneOptions, Omit<SourceOptions, keyof TuneOptions> {
  /** With recorded exchanges and a new model or prompt: where to write its replies, as a sample. */
  replayed?: string;
  /** Called before recorded exchanges are rated again. With `writes`, the model also writes new replies. */
  onReplay?: (replay: { rows: number; writes: boolean }) => void;
}

/** After a replay on another model or prompt, `comparison` sets the new replies against the recorded ones. */
export type FileTuned = Tuned & { comparison?: Comparison };

/** What the command adds. Its models are only named until calls turn out to be needed, so that reusing scores needs no key. */
export interface Tuning extends TuneFileOptions {
  /** It is told the model that the rows were scored with, and whether their claims were checked. */
  openModels?: (model?: string, claims?: boolean) => Promise<Partial<Models>>;
  /** Those models only pretend, so there is no profile if calls are needed. */
  dryRun?: boolean;
  /** The API that the user chose, in place of the one that the exchanges came through. */
  api?: Api;
}

/** The first option that no stored score can serve. */
export function needingCalls(options: TuneOptions): string | undefined {
  return (["search", "answerSets", "escalate"] as const).find((name) => options[name]);
}
