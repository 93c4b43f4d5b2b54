import { scratch } from "./files.js";
import { freePort, start, until } from "./programs.js";

/** A Valkey server on loopback that can be killed and started again. */
export async function startValkey({ persistent = false, settings = [] } = {}) {
  const [port, folder] = [await freePort(), scratch()];
  const args = [
    "--bind",
    "127.0.0.1",
    "--port",
    String(port),
    "--dir",
    folder,
    "--save",
    "",
    "--appendonly",
    persistent ? "yes" : "no",
    ...settings,
  ];
  let running;
  async function launch() {
    running = start("valkey-server", args);
    await until(() => running.output.stdout.includes("Ready to accept"), "Valkey");
  }
  async function stop() {
    running.child.kill("SIGKILL");
    await running.done;
  }
  await launch();
  return { url: `redis://127.0.0.1:${port}`, stop, restart: () => stop().then(launch) };
}
