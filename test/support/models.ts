/** A model that records its requests and replies by `script(prompt, request)`. */
export function scripted(script, extra = {}) {
  const requests = [];
  return {
    version: 1,
    id: "scripted",
    requests,
    async generate(batch) {
      const replies = [];
      for (const request of batch) {
        requests.push(request);
        const reply = await script(request.messages.at(-1).content, request);
        replies.push({
          usage: { inputTokens: 10, outputTokens: 2 },
          ...(typeof reply === "string" ? { text: reply } : reply),
        });
      }
      return replies;
    },
    ...extra,
  };
}

/** Sample number i gets reply number i. */
export const replying = (...replies) => scripted((_, { sample }) => replies[sample]);

/** A one-token reply with these [token, probability] pairs, the first of them chosen. */
export function topTokens(pairs) {
  const alternatives = pairs.map(([text, probability]) => ({ text, logprob: Math.log(probability) }));
  return { text: pairs[0][0], tokens: [{ ...alternatives[0], alternatives }] };
}

/** The lettered choices of a prompt, as [letter, text]. */
export function shownChoices(prompt) {
  const all = [...prompt.matchAll(/^([A-Z])\. (.*)$/gm)].map((match) => [match[1], match[2]]);
  return all.slice(all.findLastIndex(([letter]) => letter === "A"));
}

/** Gives each choice its weight wherever it stands, times `firstBias` in position A. */
export function byWeights(prompt, weights, firstBias = 1) {
  const raw = shownChoices(prompt).map(([letter, text]) => [
    letter,
    (weights[text] ?? 0) * (letter === "A" ? firstBias : 1),
  ]);
  const total = raw.reduce((sum, [, weight]) => sum + weight, 0);
  const pairs = raw.filter(([, weight]) => weight > 0).map(([letter, weight]) => [letter, weight / total]);
  return topTokens([...pairs.sort((a, b) => b[1] - a[1]), ["The", 1e-30]]);
}

export const believing = (weights, firstBias) => scripted((prompt) => byWeights(prompt, weights, firstBias));

/** For rows such as "Item 7 leans Yes by 0.85": it gives that choice that weight, and the others the rest. */
export function byLeaning(prompt) {
  const [, label, weight] = /leans (\w+) by ([\d.]+\d)/.exec(prompt) ?? [];
  const shown = shownChoices(prompt);
  return byWeights(
    prompt,
    Object.fromEntries(shown.map(([, text]) => [text, text === label ? +weight : (1 - weight) / (shown.length - 1)])),
  );
}

export const GAS = {
  question: "Which gas do plants take in to make sugar?",
  choices: ["Oxygen", "Carbon dioxide", "Nitrogen"],
};

export const codes = ({ warnings }) => warnings.map(({ code }) => code);

/** A reply that names this choice by the letter that the prompt gives it, and states a confidence if asked to. */
export function stating(prompt, label, confidence) {
  const [letter] = shownChoices(prompt).find(([, text]) => text === label);
  return `Answer: ${letter}${prompt.includes("Confidence") ? `\nConfidence: ${confidence}%` : ""}`;
}

/** A model without log-probabilities. Sample number i gets pair number i, of a label and a percentage. */
export const claiming = (id, ...pairs) =>
  scripted((prompt, { sample }) => stating(prompt, ...pairs[sample % pairs.length]), { id });
