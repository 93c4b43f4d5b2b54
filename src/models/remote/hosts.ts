import { type Lessons, TRIMMING } from "./lessons.js";

/** These trim no unlikely tokens by default, and refuse or ignore the fields that switch trimming off. */
const UNTRIMMED = /(?:^|\.)(?:(?:openai|anthropic|googleapis)\.com|(?:openai|cognitiveservices|ai)\.azure\.com)$/;
/** Their Chat Completions have no field `store`. */
const WITHOUT_STORE = /(?:^|\.)(?:googleapis\.com|mistral\.ai)$/;

/** What needs no call to find out about the model of this name on this host. */
export function knownOf(host: string, name: string): Lessons {
  return {
    refused: [
      ...(UNTRIMMED.test(host) || name.startsWith("claude-") ? TRIMMING : []),
      ...(WITHOUT_STORE.test(host) ? ["store"] : []),
    ],
    logprobsAsCount: /^api\.together\.(?:xyz|ai)$/.test(host),
    ...(/(?:^|\.)openrouter\.ai$/.test(host) && { noTopK: 0 }),
  };
}
