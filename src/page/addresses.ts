// Each reviewer's private address. It is kept, so that an open page finds the command again after a restart.

import { randomBytes } from "node:crypto";
import { userInfo } from "node:os";
import { inputError, option, quote } from "../core/errors.js";
import { labelKey } from "../core/labels.js";
import type { Seat } from "../review/store/format.js";

/** A seat for each of the team, or one for a person alone. Whoever had one before keeps its token. */
export function seatsFor(team: string[] | undefined, before: Seat[] = []): Seat[] {
  if (team?.length === 0) throw inputError(`${option("reviewers")} needs names, as in ann,bob.`);
  const twice = team?.find((name, place) => team.findIndex((one) => labelKey(one) === labelKey(name)) < place);
  if (twice) throw inputError(`${option("reviewers")} names ${quote(twice)} twice.`);
  return (team ?? [undefined]).map(
    (reviewer) =>
      before.find((seat) => seat.reviewer === reviewer) ?? { reviewer, token: randomBytes(16).toString("hex") },
  );
}

/** The name of a person who works alone. An account in a container may have none. */
export function ownName(): string | undefined {
  try {
    return userInfo().username;
  } catch {
    return undefined;
  }
}
