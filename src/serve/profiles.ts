import { messageOf } from "../core/errors.js";
import { canonicalJson } from "../core/json.js";
import { maxBy } from "../core/lists.js";
import type { Profile } from "../profiles/format.js";
import { differencesAhead } from "../rater/conditions.js";
import type { AskOptions } from "../rater/options.js";
import type { Prepared } from "../rater/prepare.js";
import type { Rating } from "../rater/rate-reply.js";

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

/** Chooses the profile whose conditions a request meets. `prepare` plans the request, and calls nothing. */
export async function chooseProfile(
  profiles: NamedProfile[],
  options: AskOptions,
  prepare: (options: AskOptions) => Prepared | Promise<Prepared>,
): Promise<ProfileChoice> {
  if (profiles.length === 0) return { options, stamp: (rating) => rating };
  const differencesFrom = async (profile: Profile) => {
    try {
      return differencesAhead(await prepare({ ...options, profile }));
    } catch (error) {
      return messageOf(error);
    }
  };
  const tried = await Promise.all(profiles.map(async (one) => ({ ...one, why: await differencesFrom(one.profile) })));
  const met = tried.filter(({ why }) => why.length === 0);
  const best = Math.max(...met.map(strictness));
  const [chosen, ...others] = met.filter((one) => strictness(one) === best);
  // Two tasks would ask two questions, and nothing says which one is meant.
  const rival = others.find(({ profile }) => canonicalJson(profile.task) !== canonicalJson(chosen?.profile.task));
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
