/** Splits values into batches of 500, so that a statement stays below the parameter limits of SQLite and PostgreSQL. */
export function* inParts<T>(values: T[]): Iterable<T[]> {
  const size = 500;
  for (let from = 0; from < values.length; from += size) yield values.slice(from, from + size);
}
