/** Reads each part of config.json as its user will, so that `doctor` finds a fault before a workflow does. */
import * as z from 'zod';
import { messageOf } from '../contracts/errors.ts';
import type { Check } from '../engine/doctor.ts';
import { allowanceOf } from '../fetch/addresses.ts';
import { allowedBySettings } from '../fetch/settings.ts';
import type { Home } from '../home/home.ts';
import { readSettings } from '../home/settings.ts';
import { configuredDestination } from '../reminders/channels/settings.ts';
import { readTrackerSettings } from '../trackers/targets/settings.ts';
import { findAgent } from '../work/agents.ts';
import { readWorkSettings } from '../work/slots.ts';
import { readPermissions } from './agent/permissions.ts';

const Part = z.record(z.string(), z.unknown()).default({});
const Parts = z.strictObject({
  agents: Part,
  channels: Part,
  fetch: Part,
  permissions: Part,
  trackers: Part,
  work: Part,
});

export async function checkSettings(home: Home, check: Check): Promise<Check> {
  try {
    const { agents, channels } = await readSettings(home.config, Parts);
    for (const name of Object.keys(agents)) await findAgent(home, name);
    for (const name of Object.keys(channels)) await configuredDestination(home, name);
    for (const read of [readPermissions, readTrackerSettings, readWorkSettings]) await read(home);
    allowanceOf(await allowedBySettings(home));
    return check;
  } catch (error) {
    return { ...check, ok: false, detail: messageOf(error).replace(/\s*\n\s*/g, ' ') };
  }
}
