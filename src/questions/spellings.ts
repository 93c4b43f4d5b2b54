import { fingerprintOf } from "../profiles/conditions.js";
import type { Conditions, Profile } from "../profiles/format.js";
import { sameSchema } from "./same-schema.js";
import { tidyPrompt } from "./slots.js";
import type { Task } from "./task.js";

type Fingerprints = Conditions["fingerprints"];

export const templatePart = (template: string) => ({ template: tidyPrompt(template) });

/** A task's fingerprints, with the profile's own where the two only spell a schema or a system prompt differently. */
export function asCertified(now: Fingerprints, task: Task, profile: Profile | undefined): Fingerprints {
  const [pinned, its] = [profile?.pins?.fingerprints, profile?.task];
  if (!pinned || !its) return now;
  const tests = {
    schema: () => task.schema && its.schema && sameSchema(task.schema, its.schema),
    "system prompt"() {
      const printOf = (content = "") => fingerprintOf([{ role: "system", content }]);
      const text = tidyPrompt(task.system ?? "");
      const spellings = [text, `${text}\n`, its.system].filter((one) => one && tidyPrompt(one) === text);
      return (
        now["system prompt"] === printOf(task.system) && spellings.map(printOf).includes(pinned["system prompt"] ?? "")
      );
    },
  };
  const same = Object.entries(tests).filter(([name, isSame]) => pinned[name] && pinned[name] !== now[name] && isSame());
  return { ...now, ...Object.fromEntries(same.map(([name]) => [name, pinned[name] as string])) };
}
