import { AsyncLocalStorage } from "node:async_hooks";
import { addWording, type Wording } from "../core/errors.js";

const ofRoute = new AsyncLocalStorage<Wording>();
let isAdded = false;

/**
 * Returns a function that runs work for a route's client. Its messages name an option as the field of the request, which
 * is one of `fields` behind `prefix`, or else as a setting that only the server has.
 */
export function wordingFor(fields: string[], prefix = "") {
  // It is added only now, so that it stands before the wording of the command that started the server.
  if (!isAdded) addWording(() => ofRoute.getStore());
  isAdded = true;
  const option = (name: string) => (fields.includes(name) ? `\`${prefix}${name}\`` : `the server's \`${name}\``);
  const advice = (library: string) => library.replace(/`(\w+)`/g, (_, name) => option(name));
  return <T>(work: () => T): T => ofRoute.run({ option, advice }, work);
}
