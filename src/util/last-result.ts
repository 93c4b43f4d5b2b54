/** The same pure function, which works nothing out when it is called twice running with the very same values. */
export function keepingLast<A extends unknown[], R>(work: (...values: A) => R): (...values: A) => R {
  let last: { values: A; result: R } | undefined;
  return (...values) => {
    if (!last?.values.every((value, index) => value === values[index])) last = { values, result: work(...values) };
    return last.result;
  };
}
