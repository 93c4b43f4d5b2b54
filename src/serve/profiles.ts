import { messageOf } from "../core/errors.js";
import type { Profile } from "../profiles/format.js";
import { differencesAhead } from "../rater/conditions.js";
import type { AskOptions } from "../rater/options.js";
import type { Prepared } from "../rater/prepare.js";
import type { Rating } from "../rater/rate-reply.js";
import { canonicalJson } from "../util/json.js";
import { maxBy } from "../util/lists.js";

export interface NamedProfile {
  name: string;
  profile: Profile;
}

export interface ProfileChoice {
  /** The request's options, with its profile if it has one. */
  options: AskOptions;
  /** Adds to a rating which profile it got, or why it got none. */
  stamp<T extends Rating>(rating: T): T;
}

/** Plans a request under these options, and calls nothing. */
type Planner = (options: AskOptions) => Prepared | undefined | Promise<Prepared>;

/** How the request differs from a profile, or why it can't be planned under it. */
async function tryOn(one: NamedProfile, options: AskOptions, prepare: Planner) {
  try {
    const prepared = await prepare({ ...options, profile: one.profile });
    return { ...one, why: prepared ? differencesAhead(prepared) : "It can't be planned." };
  } catch (error) {
    return { ...one, why: messageOf(error) };
  }
}

/** Chooses the profile whose conditions a request meets. `withoutReply` plans the request as if its reply were readable. */
export async function chooseProfile(
  profiles: NamedProfile[],
  options: AskOptions,
  prepare: Planner,
  withoutReply?: Planner,
): Promise<ProfileChoice> {
  if (profiles.length === 0) return { options, stamp: (rating) => rating };
  const tried = await Promise.all(profiles.map((one) => tryOn(one, options, prepare)));
  let met = tried.filter(({ why }) => why.length === 0);
  if (met.length === 0 && withoutReply) {
    // A profile's own prompt or schema shows whose request it is. A reply that is none of its answers then gets no score.
    const known = tried.filter(
      ({ why, profile: { task } }) => typeof why === "string" && (task?.system || task?.schema),
    );
    met = (await Promise.all(known.map((one) => tryOn(one, options, withoutReply)))).filter(
      ({ why }) => why.length === 0,
    );
  }
  const best = Math.max(...met.map(strictness));
  const [chosen, ...others] = met.filter((one) => strictness(one) === best);
  // Two tasks would ask two questions, and nothing says which one is meant.
  const asks = (one?: NamedProfile) => canonicalJson({ ...one?.profile.task, slots: undefined });
  const rival = others.find((one) => asks(one) !== asks(chosen));
  if (chosen && !rival) return withProfile(options, chosen);

  const { name, why } = maxBy(tried, ({ why }) => (typeof why === "string" ? -1000 : -why.length)) ?? {};
  const reason = rival
    ? `It meets the conditions of both ${chosen?.name} and ${rival.name}, which ask different things.`
    : Array.isArray(why)
      ? `What differs from ${name}: ${why.join("; ")}.`
      : `It doesn't fit ${name}: ${why}`;
  return withoutProfile(options, reason, profiles.length === 1);
}

/** A whole system prompt says more of a request than a template does, and a long template more than a short one. */
function strictness({ profile: { task } }: NamedProfile): number {
  return task?.slots ? (task.system ?? "").replace(/\{\{[^{}]*\}\}/g, "").length : Infinity;
}

export function withProfile(options: AskOptions, { name, profile }: NamedProfile): ProfileChoice {
  return {
    options: { ...options, profile },
    stamp: (rating) => ("error" in rating ? rating : { ...rating, profile: name }),
  };
}

/**
 * The application counts on a decision, so what no profile covers goes to review. Only where there are several profiles
 * is it usual to meet none, and there a threshold may decide.
 */
function withoutProfile(options: AskOptions, reason: string, isLone: boolean): ProfileChoice {
  const message = `The request was rated without a profile, so nothing is certified. ${reason}`;
  const warning = { code: isLone ? "profile-mismatch" : "no-profile", message };
  const decides = !isLone && options.threshold !== undefined;
  const verdict = !decides && { decision: "review", certified: false };
  return {
    options: decides ? options : { ...options, threshold: undefined, escalate: undefined },
    stamp(rating) {
      const plain: Rating = rating;
      if ("error" in plain) return rating;
      const entries = Object.entries(plain.fields ?? {}).map(([path, field]) => [
        path,
        field.counts === false ? field : { ...field, ...verdict },
      ]);
      const fields = plain.fields && { fields: Object.fromEntries(entries) };
      return { ...rating, ...verdict, ...fields, profile: null, warnings: [...plain.warnings, warning] };
    },
  };
}
