import { augmentationInBrief, augmentationInFull } from "./augmentation.js";
import { capeInBrief, capeInFull } from "./cape.js";
import { checks } from "./checks.js";
import { openQuestionsInBrief, openQuestionsInFull } from "./open-questions.js";
import { policySearch } from "./policy-search.js";
import type { Study } from "./study.js";
import { wordEdits } from "./word-edits.js";

/** Yields each table as it is finished. */
type Part = (study: Study) => AsyncGenerator<string>;

export const SIZES: Record<"small" | "full" | "extra", Record<string, Part>> = {
  small: { cape: capeInBrief, augmentation: augmentationInBrief, open: openQuestionsInBrief, checks },
  full: { cape: capeInFull, augmentation: augmentationInFull, open: openQuestionsInFull },
  extra: { edits: wordEdits, search: policySearch },
};
