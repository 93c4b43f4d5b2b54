// What was changed on purpose since each release, for questions without a profile. An entry names its cases, and which
// of their two digests moved. It holds for the earlier releases too. One that users notice also needs a line in
// CHANGELOG.md.
const BOTH = ["requests", "result"];

const CHANGES = {
  "3cd1d83": [
    // Without log-probabilities, auto asks for a stated confidence. The "letters" model gives none with its JSON replies.
    { cases: /^(plain \/ .*|letters \/ json) \/ auto$/, moved: BOTH },
    // On a model that continues a started reply, auto keeps the greedy answer to free text, and stops on a clear lead.
    { cases: /^embedded \/ (text|every part) \/ auto$/, moved: BOTH },
    // Where a synonym hides the question from the script, its unreadable replies are asked for again.
    { cases: /number \/ synonym$/, moved: BOTH },
    // Where auto reads no letters, its first request asks for log-probabilities, to find out whether there are any.
    { cases: /^letters \/ (number|30 labels) \/ auto$/, moved: ["requests"] },
  ],
  d7b3fcd: [],
  abc4c72: [],
};

/** A line for each case whose "requests" or "result" differs from the release's, and is not listed above. */
export function unlistedChanges(release, part, then, today) {
  const since = Object.values(CHANGES).slice(Object.keys(CHANGES).indexOf(release)).flat();
  const isListed = (name) => since.some(({ cases, moved }) => cases.test(name) && moved.includes(part));
  return Object.keys(then)
    .filter((name) => today[name]?.[part] !== then[name][part] && !isListed(name))
    .map((name) => `${name}: was ${then[name][part]}, is ${today[name]?.[part]}`);
}

/** Every call to Chat Completions now says `store: false`. That one field is taken out, so that all else is still compared. */
export function asReleased(request) {
  return request.includes('"messages":') ? request.replace(',"store":false', "") : request;
}
