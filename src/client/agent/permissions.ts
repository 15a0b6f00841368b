/**
 * Checks what the user allows an agent to do. The permissions are read from the user's own config.json on every call.
 * A repository's oncely.json cannot grant any, because a stranger may have written it.
 */
import * as z from 'zod';
import { notAllowed } from '../../contracts/errors.ts';
import type { Home } from '../../home/home.ts';
import { readSettings } from '../../home/settings.ts';
import { readAddress } from '../../trackers/targets/address.ts';
import { isLocal } from '../../trackers/targets/local.ts';
import { readTrackerSettings } from '../../trackers/targets/settings.ts';
import { resolveTarget } from '../../trackers/targets/target.ts';
import { isNamed } from '../../trackers/targets/tokens.ts';
import type { Backend } from '../backend.ts';

const Settings = z.object({
  permissions: z
    .strictObject({
      runCommands: z.boolean().default(false),
      /** True lets an agent write to every remote tracker without a review. A list allows only those trackers. */
      fileWithoutReview: z.union([z.boolean(), z.array(z.string())]).default(false),
    })
    .prefault({}),
});

export async function readPermissions(home: Home): Promise<z.infer<typeof Settings>['permissions']> {
  return (await readSettings(home.config, Settings)).permissions;
}

export async function requireCommands({ home }: Backend): Promise<void> {
  if ((await readPermissions(home)).runCommands) return;
  throw notAllowed(
    `Running commands is off. Only the user may turn it on, with {"permissions": {"runCommands": true}} in ${home.config}`,
  );
}

export async function writesUnreviewed({ home }: Backend, target: string): Promise<boolean> {
  if (isLocal(target)) return true;
  const allowed = (await readPermissions(home)).fileWithoutReview;
  if (typeof allowed === 'boolean') return allowed;
  const addresses = await Promise.all(allowed.map((written) => readAddress(written, process.env)));
  return addresses.some((address) => address.target === target);
}

/**
 * Resolves the tracker that an agent named. The host must be a public site such as github.com, or be listed in the
 * user's settings. Otherwise this throws, so that an agent cannot send the user's token to a host of its choice.
 */
export async function permittedTarget(backend: Backend, written: string | undefined): Promise<string> {
  const { target } = await resolveTarget(written, backend);
  if (isLocal(target)) return target;
  const address = await readAddress(target);
  const { site } = address.place;
  if (site === address.service.publicSite) return target;
  if (isNamed(address, await readTrackerSettings(backend.home), process.env)) return target;
  throw notAllowed(
    `The user's settings do not name ${site}, so oncely sends it no token. Only the user may add it to trackers.sites in ${backend.home.config}`,
  );
}
