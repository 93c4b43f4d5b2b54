import { chatExchange } from "../src/protocols/chat-exchange.js";
import { settingsOnWire } from "../src/protocols/own-settings.js";
import { rateExchange } from "../src/rater/rate-reply.js";
import { createRecorder, type Recorder } from "../src/serve/recorder.js";
import { range } from "../src/util/lists.js";
import { scratch } from "./support.js";

const EXCHANGES = 3000;

/** The CPU time, in milliseconds, of recording one exchange in a commit of its own. Under load, several share one. */
export async function recordingCost(): Promise<number> {
  const body = { messages: [{ role: "user", content: "Say word" }] };
  const exchange = chatExchange(body, [{ choices: [{ message: { content: "word" }, finish_reason: "stop" }] }]);
  const options = { model: () => "Answer: word\nConfidence: 90%", method: { read: "stated" as const } };
  const { rating, record } = await rateExchange(exchange, options);
  const recorder = createRecorder({ record: scratch("alone.db") }, console.error) as Recorder;
  async function timed(): Promise<number> {
    const before = process.cpuUsage();
    for (const _ of range(EXCHANGES)) {
      const recording = recorder.begin({ route: "/v1/chat/completions", options });
      recording.rated(record);
      await recording.end(rating, () => ({ exchange, settings: settingsOnWire("chat", body, exchange) }));
    }
    const { user, system } = process.cpuUsage(before);
    return (user + system) / 1000 / EXCHANGES;
  }
  // The first round warms the code up.
  await timed();
  return timed().finally(recorder.close);
}
