import { withoutAddress } from "../core/model.js";
import { modelReviewer } from "../review/model-reviewer.js";
import type { OpenReview } from "../review/open.js";
import { noticesOf } from "../review/outcome.js";
import { reviewWith } from "../review/reviewer.js";
import type { Whose } from "../review/source.js";
import { fingerprint } from "../util/random.js";
import type { ModelFlags } from "./model-flags.js";
import { openModels } from "./open-models.js";
import { forecaster } from "./show-outcome.js";
import { Tally } from "./tally.js";
import { say, sayWarning } from "./terminal.js";

/** The model that the flags name, as a reviewer. `asking` is what else shapes its answers. */
export async function openReviewingModel(flags: ModelFlags & { maxTokens?: number }, asking: unknown) {
  const { model, panel, judge } = await openModels(flags);
  const name = [model, ...(panel ?? [])].map(({ id }) => withoutAddress(id)).join(" with ");
  const whose: Whose = { by: "reviewer", model: name, prompt: fingerprint(model.id, asking) };

  async function review(opened: OpenReview): Promise<boolean> {
    const tally = new Tally("Reviewing", 0);
    const options = { model, panel, judge, name, maxTokens: flags.maxTokens, onRow: tally.add.bind(tally) };
    const reviewer = modelReviewer(opened, options);
    const said = new Set<string>();
    const sayExpected = forecaster(opened.review);
    try {
      await reviewWith(opened.review, reviewer, () => {
        const { cost, calls, cachedCalls } = tally.usage;
        // A reply from the cache costs nothing, and says nothing of what the next will.
        sayExpected(cost && (cost / tally.done) * (1 + cachedCalls / calls));
        for (const notice of noticesOf(opened.review)) if (said.size < said.add(notice).size) sayWarning(notice);
        tally.total = tally.done + (opened.review.rowsLeft ?? opened.review.progress.due.length);
      });
    } catch (error) {
      say(
        `Stopped after ${tally.summary()} The labels so far are in ${opened.store.path}, and the same command goes on.`,
      );
      throw error;
    }
    say(`Asked about ${tally.summary()}`);
    await opened.write();
    say(`Wrote ${opened.output}.${tally.failed > 0 ? " The same command tries the failed rows again." : ""}`);
    return true;
  }
  return { whose, review };
}
