/** Reads each part of config.json as its user will, so that `doctor` finds a fault before a workflow does. */
import * as z from 'zod';
import { messageOf } from '../contracts/errors.ts';
import type { Check } from '../engine/doctor.ts';
import { configuredDestination } from '../reminders/channel-settings.ts';
import type { Home } from '../store/home.ts';
import { readSettings } from '../store/settings.ts';
import { readTrackerSettings } from '../trackers/settings.ts';
import { allowanceOf } from '../web/addresses.ts';
import { allowedBySettings } from '../web/settings.ts';
import { findAgent } from '../work/agents.ts';
import { readWorkSettings } from '../work/turns.ts';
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
