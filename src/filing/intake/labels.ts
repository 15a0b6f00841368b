import { oneLine } from '../../contracts/text.ts';

/** Removes empty and repeated names. Case is ignored, as trackers ignore it in labels and logins. */
export function distinct(names: (string | undefined)[]): string[] {
  const byKey = new Map<string, string>();
  for (const name of names.map((written) => oneLine(written ?? ''))) {
    if (name && !byKey.has(name.toLowerCase())) byKey.set(name.toLowerCase(), name);
  }
  return [...byKey.values()];
}
