import { existsSync } from "node:fs";
import { SHARED } from "./files.js";
import { findProgram, hasPandas, PYTHON_LIBRARIES } from "./programs.js";

export default function setup() {
  if (!existsSync(SHARED)) console.warn(`Notice: ${SHARED} is missing, so the tests on public data are skipped.`);
  const missing = ["llama-server", "valkey-server", "chromium"].filter((name) => !findProgram(name));
  for (const name of hasPandas() ? missing : [...missing, `Python with ${PYTHON_LIBRARIES.join(", ")}`]) {
    if (process.env.CI) throw new Error(`${name} was not found.`);
    console.warn(`Notice: ${name} was not found, so the tests that need it are skipped.`);
  }
}
