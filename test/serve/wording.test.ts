import { expect, test } from "vitest";
import { addWording, option } from "../../src/core/errors.js";
import { provider, proxyTo, requestIn } from "../support/three-apis.js";
import { CAPITAL } from "../support/upstream.js";

addWording(() => ({ option: (name) => `--${name}`, advice: (_, commandLine) => commandLine }));

test("each route names an option as its own request does, while the command keeps its flags", async () => {
  const { post, rating } = await proxyTo(await provider("Paris", ["Answer: Paris"]));
  const proxied = (howsure) => rating("chat", requestIn("chat", CAPITAL, undefined, { howsure }));
  const [asked, sourced, oneVote] = await Promise.all([
    post("/ask", { question: CAPITAL, sourced: true }).then((response) => response.json()),
    proxied({ sourced: true }),
    proxied({ method: "sampling", n: 1 }),
  ]);
  expect(asked.error.message).toMatch(/^`sourced` checks/);
  expect(sourced.error).toMatch(/^`howsure.sourced` checks/);
  expect(JSON.stringify(oneVote.warnings)).toContain("Raise `howsure.n`.");
  expect(option("sourced")).toBe("--sourced");
});

test("an option that no request can set is named as the server's", async () => {
  const { rating } = await proxyTo(await provider("Paris"), {
    method: { name: "sampling", n: 2 },
    escalate: () => "Paris",
  });
  expect((await rating("chat", requestIn("chat", CAPITAL))).error).toMatch(
    /the server's `escalate`.*`howsure.threshold`/,
  );
});
