import { request } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { servePage } from "../../src/page/server.js";
import { jsonLines, openReview, TEAMS, tickets } from "../review/support.js";
import { parseLines, read } from "../support/files.js";

async function serve() {
  const review = await openReview(jsonLines(tickets(50)), { maxError: 0.1, known: { choices: TEAMS } });
  const { address, close } = await servePage(review.session);
  onTestFinished(close);
  const act = (action) => fetch(`${address}act`, { method: "POST", body: JSON.stringify(action) });
  return { ...review, address, act };
}

const statusOf = (url, headers) =>
  new Promise((resolve) => request(url, { headers }, (reply) => resolve(reply.resume().statusCode)).end());

test("only a request with the token, from the page's own origin, is served", async () => {
  const { address } = await serve();
  const { origin, hostname } = new URL(address);
  expect(hostname).toBe("127.0.0.1");
  const statuses = await Promise.all([
    statusOf(`${address}view`, { origin }),
    statusOf(`${origin}/view`),
    statusOf(`${origin}/${"0".repeat(32)}/view`),
    statusOf(`${address}view`, { origin: "http://example.test" }),
    statusOf(`${address}view`, { origin: "http://127.0.0.1:1" }),
    statusOf(`${address}view`, { host: "example.test" }),
  ]);
  expect(statuses).toEqual([200, 403, 403, 403, 403, 403]);
});

test("a label is on the disk when the next row comes back, and one that fits no row or form is refused", async () => {
  const { act, view, store } = await serve();
  const row = (await view()).row.index;
  const labels = () => parseLines(read(store.path)).filter(({ type }) => type === "label");
  for (const bad of [{ row, answer: "sales" }, { row, answer: [] }, { row: 999, answer: "billing" }, { row }])
    expect((await act({ type: "label", ...bad })).status).toBe(409);
  const reply = await (await act({ type: "label", row, answer: "billing" })).json();
  expect([labels(), reply.view.labelled]).toMatchObject([[{ answer: "billing", by: "person", suggested: false }], 1]);
});
