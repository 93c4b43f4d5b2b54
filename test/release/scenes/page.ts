// Works a review as a person does: through the command and the page's own requests, and nothing else.
import { join } from "node:path";
import { start, until } from "../../support/programs.js";

const ADDRESS = /http:\/\/127\.0\.0\.1:\d+\/\w+\//;

/** Runs `review` of this built clone in `cwd`, lets `work` use its page, and stops it. */
export async function atPage(clone, cwd, args, work) {
  const command = [join(clone, "dist/cli/main.js"), "review", ...args, "--no-open", "--json"];
  const { child, output, done } = start(process.execPath, command, { cwd });
  try {
    await until(() => ADDRESS.test(output.stderr) || child.exitCode !== null, "the page");
    const [address] = ADDRESS.exec(output.stderr) ?? [];
    if (!address) throw new Error((await done).stderr);
    async function call(route, body) {
      const post = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
      const { view, notice } = await (await fetch(address + route, body && post)).json();
      if (notice ?? view.problem) throw new Error(notice ?? view.problem);
      return view;
    }
    /** The view once it has a row to show, or the outcome. */
    async function next() {
      const view = await call("view");
      return view.row || view.outcome ? view : next();
    }
    await work({ next, act: (action) => call("act", action) });
    await call("act", { type: "stop" });
    const { status, stdout } = await done;
    return { status, printed: JSON.parse(stdout) };
  } finally {
    child.kill("SIGKILL");
  }
}

/** Gives each row that is shown its right answer, until none is left or the view `isEnough`. Returns those rows. */
export async function labelRows({ next, act }, answers, isEnough = (_view, _shown) => false) {
  const shown = [];
  for (let view = await next(); view.row && !isEnough(view, shown); ) {
    shown.push(view.row.index);
    const after = await act({ type: "label", row: view.row.index, answer: answers[view.row.index] });
    view = after.row ? after : await next();
  }
  return shown;
}
