import type { Home } from '../../home/home.ts';
import type { Destination } from './destinations.ts';

/** The reader of settings is slow to load, and the two built-in channels do without it. */
export async function namedDestination(home: Home, name: string): Promise<Destination> {
  const type = name.toLowerCase();
  if (type === 'inbox' || type === 'desktop') return { type };
  return (await import('./settings.ts')).configuredDestination(home, name);
}
