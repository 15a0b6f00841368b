import type { Home } from '../../home/home.ts';
import type { Destination } from './destinations.ts';

/**
 * Looks up a channel by its name. The settings reader is slow to load, so it is skipped for the two built-in channels.
 */
export async function namedDestination(home: Home, name: string): Promise<Destination> {
  const type = name.toLowerCase();
  if (type === 'inbox' || type === 'desktop') return { type };
  return (await import('./settings.ts')).configuredDestination(home, name);
}
