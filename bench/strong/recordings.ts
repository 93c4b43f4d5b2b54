import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { LETTERS } from "../../src/core/limits.js";
import type { Message } from "../../src/index.js";
import { at } from "../../src/util/lists.js";
import { rounded } from "../support.js";

export interface Sample {
  answer: string | null;
  confidence?: number;
  tokens?: number;
}

export interface Recorded {
  id: string;
  gold: string;
  models: Record<string, Sample[]>;
}

export function readRecording(path: string): Recorded[] {
  return readFileSync(path, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}

/** The recordings hold no text, so a question is its id and a choice is its recorded letter. */
export function asRows(recording: Recorded[], choices: number): string {
  const listed = [...LETTERS.slice(0, choices)].map((letter) => `Recorded ${letter}`);
  const rowOf = ({ id, gold }: Recorded) => ({
    question: `Question <${id}>?`,
    choices: listed,
    expected: `Recorded ${gold}`,
  });
  return recording.map((one) => JSON.stringify(rowOf(one))).join("\n");
}

/** A server on loopback that answers each question with a model's next recorded sample, and gives no log-probabilities. */
export async function replayServer(recording: Recorded[]) {
  const byId = new Map(recording.map((one) => [one.id, one]));
  const used = new Map<string, number>();
  const calls: Record<string, number> = {};
  const server = createServer(async (request, response) => {
    const { model, messages, logprobs } = (await json(request)) as {
      model: string;
      messages: Message[];
      logprobs?: boolean;
    };
    const prompt = at(messages, 0).content;
    const id = /Question <(.*?)>/.exec(prompt)?.[1] ?? "";
    const samples = byId.get(id)?.models[model] ?? [];
    const turn = used.get(model + id) ?? 0;
    // The one call that asks for log-probabilities is thrown away, and so is a second request for a missing answer.
    const isFollowUp = messages.length > 1;
    if (!logprobs && !isFollowUp) used.set(model + id, turn + 1);
    calls[model] = (calls[model] ?? 0) + 1;
    const {
      answer,
      confidence,
      tokens = 0,
    }: Sample = isFollowUp ? { answer: null } : at(samples, turn % samples.length);
    const letter = new RegExp(`^([A-Z])\\. Recorded ${answer}$`, "m").exec(prompt)?.[1];
    const stated =
      confidence !== undefined && prompt.includes("Confidence") ? `\nConfidence: ${rounded(confidence * 100)}%` : "";
    const message = { role: "assistant", content: letter ? `Answer: ${letter}${stated}` : "I cannot tell." };
    const usage = { prompt_tokens: 200, completion_tokens: tokens };
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify({ model, choices: [{ index: 0, message, finish_reason: "stop" }], usage }));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`, calls, close: () => server.close() };
}
