import { oneLine } from '../../contracts/text.ts';

/** Trackers tell neither labels nor logins apart by letter case. */
export function distinct(names: (string | undefined)[]): string[] {
  const byKey = new Map<string, string>();
  for (const name of names.map((written) => oneLine(written ?? ''))) {
    if (name && !byKey.has(name.toLowerCase())) byKey.set(name.toLowerCase(), name);
  }
  return [...byKey.values()];
}
