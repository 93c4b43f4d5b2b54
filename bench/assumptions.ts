import { certifiedAfterEdits } from "./edited-samples.js";
import { auditLooks, falseCertificates, SCENARIOS } from "./simulations.js";
import { scratch } from "./support.js";

const DRAWS = 200;
/** Just under the true error, where a false certificate is likeliest. */
const MAX_ERROR = 0.18;
const AUDITS = 2000;

/** How often `tune` certifies a threshold whose true error is above the bound, on files that break its assumptions. */
export async function certificates(): Promise<object[]> {
  const rows = [];
  for (const name of Object.keys(SCENARIOS))
    rows.push({ rows: name, ...(await falseCertificates(name, MAX_ERROR, DRAWS)) });
  return [...rows, ...(await editedSamples())];
}

/** The same, for a sample that a person has edited. Every certificate is false here too. */
async function editedSamples(): Promise<object[]> {
  const shares = await certifiedAfterEdits(MAX_ERROR, DRAWS, scratch("sample.jsonl"));
  return shares.map(({ edit, certified, refused }) => ({
    rows: `a sample: ${edit}`,
    certified,
    false: certified,
    refused,
  }));
}

/** What an audit says when it is looked at every 20 accepted rows. */
export async function audits(): Promise<object[]> {
  return [0.01, 0.05, 0.1].flatMap((maxError) =>
    [0.5, 1, 2].map((times) => ({ maxError, times, ...auditLooks(maxError, times * maxError, AUDITS) })),
  );
}
