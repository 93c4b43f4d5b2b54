// These follow a reply that lacks its confidence. No first request holds them.

export const CONFIDENCE_ALONE =
  'I could not find your confidence in that reply. Reply with only one line, which starts with "Confidence:" and holds your chance of being right, as a percentage.';

/** An exchange that is the same for every job, to find out whether a model can give a confidence at all. */
export const EASY_EXCHANGE = [
  { role: "user", content: "How many days are there in a week?" },
  { role: "assistant", content: "Answer: 7" },
  { role: "user", content: CONFIDENCE_ALONE },
] as const;
