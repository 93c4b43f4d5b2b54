import { expect, test } from "vitest";
import { serve } from "../support/serve-for-test.js";
import { leaning } from "../support/server.js";
import { howsure } from "../support/shop.js";

test.each([
  ["serve", "--port", "0", "--models", "small,large"],
  ["ask", "Why?", "--no-cache", "--model", "small", "--panel", "large"],
])("%s refuses a second model at the address of one deployment, and says what to give", async (...command) => {
  const { url, requests } = await serve(leaning);
  const resource = url.replace(/v1$/, "openai");
  await expect(howsure(command, "--base-url", `${resource}/deployments/prod?api-key=hidden`)).rejects.toThrow(
    `names the deployment prod, which would answer for large too. Give ${resource}/v1,`,
  );
  expect(requests).toEqual([]);
});
