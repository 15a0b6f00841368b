import * as z from 'zod';
import type { Home } from '../home/home.ts';
import { readSettings } from '../home/settings.ts';

const Settings = z.object({ fetch: z.strictObject({ allow: z.array(z.string()).default([]) }).prefault({}) });

/** Returns the private hosts and address ranges that the user's settings allow a fetch to reach. */
export async function allowedBySettings(home: Home): Promise<string[]> {
  return (await readSettings(home.config, Settings)).fetch.allow;
}
