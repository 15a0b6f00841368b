/** Validates every section of config.json, so that `oncely doctor` reports a mistake before a workflow runs into it. */
import * as z from 'zod';
import { parseAllowList } from '../fetch/addresses.ts';
import { allowedBySettings } from '../fetch/settings.ts';
import type { Home } from '../home/home.ts';
import { readSettings } from '../home/settings.ts';
import { configuredDestination } from '../reminders/channels/settings.ts';
import { readTrackerSettings } from '../trackers/targets/settings.ts';
import { findAgent } from '../work/agent/agents.ts';
import { readWorkSettings } from '../work/settings.ts';
import { readPermissions } from './agent/permissions.ts';

const Part = z.record(z.string(), z.unknown()).optional();
const Parts = z.strictObject({
  agents: Part,
  channels: Part,
  fetch: Part,
  permissions: Part,
  reader: z.string().optional(),
  trackers: Part,
  work: Part,
});

export async function checkSettings(home: Home): Promise<string> {
  const parts = await readSettings(home.config, Parts);
  for (const name of Object.keys(parts.agents ?? {})) await findAgent(home, name);
  if (parts.reader !== undefined) await findAgent(home, parts.reader);
  for (const name of Object.keys(parts.channels ?? {})) await configuredDestination(home, name);
  for (const read of [readPermissions, readTrackerSettings, readWorkSettings]) await read(home);
  parseAllowList(await allowedBySettings(home));
  const names = Object.keys(parts).join(', ');
  return names ? `${home.config} sets ${names}` : 'the defaults';
}
