import { existsSync } from "node:fs";
import { SHARED } from "./files.js";
import { findProgram } from "./programs.js";

export default function setup() {
  if (!existsSync(SHARED)) console.warn(`Notice: ${SHARED} is missing, so the tests on public data are skipped.`);
  for (const name of ["llama-server", "valkey-server", "chromium"]) {
    if (findProgram(name)) continue;
    if (process.env.CI) throw new Error(`${name} is not on PATH.`);
    console.warn(`Notice: ${name} is not on PATH, so the tests that need it are skipped.`);
  }
}
