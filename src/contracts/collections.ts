export function union<T>(first: T[], second: T[]): T[] {
  return [...new Set([...first, ...second])];
}

/** Returns how many of the items have each key. */
export function countBy<T, K>(items: T[], keyOf: (item: T) => K): Map<K, number> {
  const counts = new Map<K, number>();
  for (const key of items.map(keyOf)) counts.set(key, (counts.get(key) ?? 0) + 1);
  return counts;
}

/** Adds a value to the list that a map holds under `key`. */
export function append<K, V>(lists: Map<K, V[]>, key: K, value: V): void {
  if (!lists.get(key)?.push(value)) lists.set(key, [value]);
}

/** Works like `Map.groupBy`, which Node.js 20 does not have. */
export function groupBy<T, K>(items: T[], keyOf: (item: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const item of items) append(groups, keyOf(item), item);
  return groups;
}

/** Returns the value that a map holds under `key`. If there is none yet, it creates one and stores it. */
export function getOrCreate<K, V>(map: Map<K, V>, key: K, create: () => V): V {
  if (!map.has(key)) map.set(key, create());
  return map.get(key) as V;
}

/** Splits values into batches of 500, so that a statement stays below the parameter limits of SQLite and PostgreSQL. */
export function* inParts<T>(values: T[]): Iterable<T[]> {
  const size = 500;
  for (let from = 0; from < values.length; from += size) yield values.slice(from, from + size);
}
