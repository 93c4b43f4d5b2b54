/** Runs a command within this process, which is much quicker than starting one, and returns the JSON that it prints. */
export async function printedBy(createProgram, ...args) {
  const [{ stdout, stderr }, printed] = [process, []];
  const writers = [stdout.write, stderr.write];
  const into = (texts) => (text, done) => {
    texts.push(text);
    if (typeof done === "function") done();
    return true;
  };
  [stdout.write, stderr.write] = [into(printed), into([])];
  try {
    await createProgram().parseAsync([...args, "--json"], { from: "user" });
  } finally {
    [stdout.write, stderr.write] = writers;
  }
  return JSON.parse(printed.join(""));
}
