import { provider, proxyTo, requestIn, TWO_OF_THREE } from "./three-apis.js";
import { CAPITAL } from "./upstream.js";

/** The proxy's score for `reply` to a request that has the fields `more`, with the requests that it added. */
export async function rateThrough(api, reply, more = {}, { variants = TWO_OF_THREE, settings = {} } = {}) {
  const upstream = await provider(reply, variants);
  const { rating } = await proxyTo(upstream, { method: { read: "stated" }, ...settings });
  return { ...(await rating(api, requestIn(api, CAPITAL, undefined, more))), added: upstream.added() };
}
