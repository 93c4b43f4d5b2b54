import { describe, expect, onTestFinished, test } from "vitest";
import { watchDrift } from "../../src/profiles/drift.js";
import { seededRandom } from "../../src/util/random.js";
import { at, loop, SURE, score, scoreAndSample, ticketsFile, usual } from "../support/loop.js";
import { startCli, until } from "../support/programs.js";

scoreAndSample();

describe("drift", () => {
  const scored = async (text) =>
    (await score(ticketsFile(150, text), "new.csv", "--profile", at("profile.json"))).stderr;

  test("score warns when the share accepted or the mix of answers moves, and not otherwise", async () => {
    expect(await scored(usual)).not.toMatch(/drifted/);
    expect(await scored((index) => usual(index).replace(SURE, "0.6"))).toMatch(/drifted.* 0% are accepted/);
    expect(await scored((index) => usual(index).replace("blue", "red"))).toMatch(/drifted.*100% have the answer "red"/);
  });

  test("the proxy warns in its results, its log and its metrics", async () => {
    const proxy = startCli(["serve", "--port", "0", "--profile", at("profile.json"), ...loop.server.flags]);
    onTestFinished(() => proxy.child.kill());
    const { origin } = new URL(await until(() => /http:\S+/.exec(proxy.output.stderr)?.[0]));
    let result;
    for (let index = 0; index < 40; index++) {
      const body = JSON.stringify({ question: `Item ${index} leans red by 0.6` });
      const headers = { "content-type": "application/json" };
      result = await (await fetch(`${origin}/v1/ask`, { method: "POST", headers, body })).json();
    }
    expect(result.warnings.map(({ code }) => code)).toContain("drift");
    expect(await (await fetch(`${origin}/metrics`)).text()).toMatch(/^howsure_drift 1/m);
    expect(await until(() => proxy.output.stderr.match(/drifted/g))).toHaveLength(1);
  });

  test("rows like the profile's own seldom raise it", () => {
    const random = seededRandom("no drift");
    const alarms = Array.from({ length: 100 }, () => {
      const coverage = Array.from({ length: 200 }, random).filter((value) => value < 0.7).length / 200;
      const watch = watchDrift({ guarantee: { rawThreshold: 0.5, rows: 200, coverage } });
      const next = () => watch({ answer: "red", certified: true, decision: random() < 0.7 ? "accept" : "review" });
      return Array.from({ length: 3000 }, next).some(Boolean);
    });
    expect(alarms.filter(Boolean).length).toBeLessThanOrEqual(5);
  });
});
