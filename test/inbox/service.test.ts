// The whole loop, with real parts: the openai client, the proxy, the inbox and two people in Chromium.
import { once } from "node:events";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { inChromium } from "../page/browser.js";
import { scratch } from "../support/files.js";
import { findProgram, startCli, until } from "../support/programs.js";
import { proxy } from "../support/serve-command.js";
import { LABELS, rightReply, shop } from "../support/shop.js";

const KEY = "client-key";

describe.skipIf(!findProgram("chromium"))("a live service", () => {
  const { visit } = inChromium();

  test("no label is lost or given twice, though each process is killed", { timeout: 180_000 }, async () => {
    const [store, upstream] = [join(scratch(), "traffic.db"), await shop()];
    const flags = ["-m", "small", "--base-url", upstream.url, "--labels", LABELS.join(), "--threshold", "0.5"];
    const startProxy = () => proxy([...flags, "--record", store], { HOWSURE_SERVER_KEY: KEY });
    async function startInbox() {
      const running = startCli(["review", store, "--live", "--reviewers", "ann,bob", "--audit-share", "0"]);
      onTestFinished(() => running.child.kill("SIGKILL"));
      const addresses = () => running.output.stderr.match(/http:\S+/g);
      return { ...running, addresses: await until(() => addresses()?.length === 2 && addresses(), "the inbox") };
    }
    const kill = ({ child }) => child.kill("SIGKILL") && once(child, "close");

    let service = await startProxy();
    let inbox = await startInbox();
    const people = await Promise.all(inbox.addresses.map((address) => visit(address)));
    await people[0].page.getByText("Nothing is waiting").waitFor();
    const [expected, got] = [[], []];
    let [next, cursor] = [0, ""];
    async function round() {
      for (const _ of people) {
        const content = `Ticket ${5 * ++next}`;
        const reply = await service.client.chat.completions.create({
          model: "small",
          messages: [{ role: "user", content }],
        });
        expected.push([reply.howsure.id, rightReply(content).text]);
      }
      await Promise.all(people.map(({ row }) => row()));
      for (const { page } of people) {
        const answer = rightReply(await page.locator(".row").innerText()).text;
        await page.locator(".row button", { hasText: answer }).click();
        await page.locator(".row").waitFor({ state: "detached" });
      }
    }
    async function readFeed() {
      const headers = { authorization: `Bearer ${KEY}` };
      const page = await (await fetch(`${service.baseURL}/labels?after=${cursor}`, { headers })).json();
      got.push(...page.labels);
      cursor = page.next;
    }

    await round();
    await kill(inbox);
    await readFeed();
    inbox = await startInbox();
    await round();
    await kill(service);
    service = await startProxy();
    await readFeed();
    await round();
    await kill(inbox);
    await readFeed();
    await readFeed();
    expect(got.map(({ id, answer }) => [id, answer]).sort()).toEqual(expected.sort());
    expect(got.map(({ reviewer }) => reviewer).join()).toBe("ann,bob,ann,bob,ann,bob");
    expect((await service.get("/v1/labels")).status).toBe(401);
    const metrics = await fetch(new URL("/metrics", service.baseURL), { headers: { "x-api-key": KEY } });
    expect(await metrics.text()).toMatch(/^howsure_inbox_waiting 0$/m);
  });
});
