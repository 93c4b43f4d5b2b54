import { atTemperature } from "../pool/mean.js";
import { at } from "../util/lists.js";
import { evidenceOf, type Reader } from "./round.js";
/** Reads the log-likelihood of each choice's text as the reply. */
export const TEXT_READER: Reader = {
  reads: "labels",
  async read({ variants, plan, session }) {
    const { purpose, scoring = { end: true }, softmaxTemperature } = plan;
    const { replyStart } = session.prompts;
    const results = await session.score(
      variants.map(({ messages, choices }) => {
        return { purpose, messages, replyStart, continuations: choices.map(({ label }) => ` ${label}`), ...scoring };
      }),
    );
    const evidence = results.map(({ logLikelihoods }, index) => {
      const variant = at(variants, index);
      const scored = variant.choices.flatMap(({ answer }, position) => {
        const logLikelihood = logLikelihoods[position] ?? -Infinity;
        return Number.isFinite(logLikelihood) ? [{ answer, logLikelihood }] : [];
      });
      const even = scored.map((entry) => ({ ...entry, probability: 1 / scored.length }));
      const reading = atTemperature(even, softmaxTemperature);
      return { ...evidenceOf(variant, null), reading, ...(reading.length === 0 && { problem: "unreadable" as const }) };
    });
    return { evidence, read: "text" };
  },
};
