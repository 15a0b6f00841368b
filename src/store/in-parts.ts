/** Splits the values of a statement, to stay well below the number of parameters that either database takes. */
export function* inParts<T>(values: T[]): Iterable<T[]> {
  const size = 500;
  for (let from = 0; from < values.length; from += size) yield values.slice(from, from + size);
}
