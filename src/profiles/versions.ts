/** What a profile was certified with, besides the texts of its prompts. It is asked that way in every later release. */
export interface Rules {
  /** Asks again for a missing answer, counts a choice's word as its letter, and trusts letters less where they hold little. */
  recoversAnswers: boolean;
  /** Choices that bring their own letters, as "A) Iron" does, are shown without them. */
  dropsOwnLetters: boolean;
  /** A provider is told to enforce the schema. */
  enforcesSchema: boolean;
  /** What the variants share goes first in a long prompt, where a provider can cache it. */
  movesSharedText: boolean;
  /** A file's lists of passages and its column of attached files are found without being named. */
  findsSourceColumns: boolean;
  /** Conditions that every row met, though the profile doesn't record them. */
  unrecorded: Record<string, unknown>;
}

const LATEST: Rules = {
  recoversAnswers: true,
  dropsOwnLetters: true,
  enforcesSchema: true,
  movesSharedText: true,
  findsSourceColumns: true,
  unrecorded: {},
};

/** By the version of the prompts, which every profile records. */
const BY_VERSION: Record<number, Rules> = {
  3: {
    recoversAnswers: false,
    dropsOwnLetters: false,
    enforcesSchema: false,
    movesSharedText: false,
    findsSourceColumns: false,
    unrecorded: { "use of attached files": false },
  },
  4: LATEST,
};

export function rulesOf({ version }: { version: number }): Rules {
  return BY_VERSION[version] ?? LATEST;
}
