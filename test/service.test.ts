import { join } from "node:path";
import { createOpenAI } from "@ai-sdk/openai";
import { generateText, Output, wrapLanguageModel } from "ai";
import OpenAI from "openai";
import { expect, test } from "vitest";
import { z } from "zod";
import { confidence } from "../src/ai-sdk.js";
import { readProfile } from "../src/node.js";
import { scratch } from "./support/files.js";
import { each, edit, howsure, LABELS, modelFlags, ownRequests, rightLabel, shop, shopProxy } from "./support/shop.js";

test("a service with two routes goes from its traffic to a certificate, a new model and an audit", async () => {
  const [upstream, folder] = [await shop(), scratch()];
  const [record, sample, week, tickets, orders] = ["traffic.db", "sample.csv", "week.csv", "t.json", "o.json"].map(
    (name) => join(folder, name),
  );

  async function start(name, isTuned) {
    const { baseURL } = await shopProxy(upstream, name, {
      record,
      choices: LABELS,
      profiles: isTuned ? [tickets] : [],
    });
    const client = new OpenAI({ baseURL, apiKey: "client-key" });
    const model = wrapLanguageModel({
      model: createOpenAI({ baseURL: upstream.url, apiKey: "key" }).chat(name),
      middleware: confidence({ record, profile: isTuned ? await readProfile(orders) : undefined }),
    });
    const output = Output.object({ schema: z.object({ item: z.string(), count: z.number() }) });
    return {
      async sort(number) {
        const messages = [
          { role: "system", content: "Sort the ticket." },
          { role: "user", content: `Ticket ${number}` },
        ];
        return (await client.chat.completions.create({ model: name, messages })).howsure;
      },
      async read(number) {
        const reply = await generateText({ model, system: "Read the order.", prompt: `Order ${number}`, output });
        return reply.providerMetadata.howsure;
      },
    };
  }
  const traffic = async ({ sort, read }, from) => [await each(from, 40, sort), await each(from, 40, read)];
  async function expectCertified({ sort, read }, easy, hard) {
    for (const route of [sort, read]) {
      expect(await route(easy)).toMatchObject({ decision: "accept", certified: true, warnings: [] });
      expect(await route(hard)).toMatchObject({ decision: "review", certified: true });
    }
  }

  // Traffic, a sample and its labels.
  await traffic(await start("small", false), 1);
  const calls = upstream.requests.length;
  const { kinds } = (await howsure("sample", record, "--since", "1h", "-n", "80", "-o", sample, "--json")).json;
  expect(kinds.map(({ exchanges, system }) => [exchanges, system])).toEqual([
    [40, "Sort the ticket."],
    [40, "Read the order."],
  ]);
  edit(sample, rightLabel);

  // Each kind is tuned on its own, with no call.
  await expect(howsure("tune", sample)).rejects.toThrow(/2 kinds of exchange/);
  const tuneBoth = async (...flags) => {
    const tune = (index, output) =>
      howsure("tune", sample, "--kind", kinds[index].kind, "--max-error", "15%", "-o", output, "--json", ...flags);
    return [(await tune(0, tickets)).json, (await tune(1, orders)).json];
  };
  expect((await tuneBoth()).map(({ coverage }) => coverage)).toEqual([0.8, 0.8]);
  expect(upstream.requests.length).toBe(calls);
  await expectCertified(await start("small", true), 101, 105);

  // A change of model: its cost first, and then the replay.
  const before = upstream.requests.length;
  const large = [...modelFlags(upstream, "large"), "--price", "1,2"];
  const estimate = await howsure("tune", sample, "--kind", kinds[0].kind, large, "--dry-run");
  expect(estimate.stdout).toMatch(/^40 rows would take about \d+ calls.*That costs about \$/);
  expect(upstream.requests.length).toBe(before);
  for (const { comparison } of await tuneBoth(large))
    expect(comparison).toMatchObject({
      old: { right: 32, coverage: 0.8 },
      new: { right: 36, coverage: 0.9 },
      fixed: 4,
      broken: 0,
    });
  expect(ownRequests(upstream).filter(({ body }) => body.model === "large")).toHaveLength(80);
  const since = new Date().toISOString();
  const renewed = await start("large", true);
  await expectCertified(renewed, 105, 110);

  // An audit of the traffic since.
  await traffic(renewed, 201);
  await howsure("sample", record, "--since", since, "-n", "100", "-o", week);
  edit(week, rightLabel);
  for (const profile of [tickets, orders])
    expect((await howsure("audit", week, "--profile", profile, "--json")).json).toMatchObject({
      verdict: "holds",
      rows: 42,
      accepted: 37,
      wrong: 0,
    });
});
