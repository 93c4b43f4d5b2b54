#!/usr/bin/env node
import { CommanderError } from "commander";
import { addWording, HowsureError, messageOf, type Wording } from "../core/errors.js";
import { prepareEmbedder } from "./embedder.js";
import { createProgram } from "./program.js";
import { say } from "./terminal.js";

process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  // Whoever reads the output, such as `head`, has had enough.
  if (error.code !== "EPIPE") say(`error: ${error.message}`);
  process.exit(error.code === "EPIPE" ? 0 : 1);
});

function isUsersFault(error: unknown): boolean {
  return error instanceof HowsureError && (error.code === "input" || isUsersFault(error.cause));
}

const FLAGS: Wording = {
  option: (name) => `--${name.replace(/[A-Z]+/g, "-$&").toLowerCase()}`,
  advice: (_, commandLine) => commandLine,
};

addWording(() => FLAGS);
try {
  await createProgram()
    .hook("preAction", (_, command) => prepareEmbedder(command.opts(), command.name()))
    .parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : 2;
  else {
    say(`error: ${messageOf(error)}`);
    process.exitCode = isUsersFault(error) ? 2 : 1;
  }
}
