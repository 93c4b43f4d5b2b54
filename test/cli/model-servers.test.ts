import { expect, test } from "vitest";
import { headerRule } from "../../src/cli/model-servers.js";

test.each([
  [{ model: "a", baseUrl: "http://127.0.0.1:1/v1", panel: ["b", "google:c"] }, ["a", "b"]],
  [{ model: "google:a", panel: ["anthropic:b", "google:c", "hf:d/e"] }, ["google:a", "google:c"]],
  [{ panel: ["hf:d/e", "google:c", "anthropic:b"] }, ["google:c"]],
])("headers go to one server alone (%#)", (flags, names) => {
  expect([flags.model, ...flags.panel].filter(headerRule({ ...flags, header: ["X-Key: secret"] }))).toEqual(names);
});
