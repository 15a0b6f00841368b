/** Lists the SDK's public names, and picks out those that a manual shows. Only those are promised to stay. */
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as activity from '../../src/client/activity.ts';
import * as sdk from '../../src/client/index.ts';
import * as contracts from '../../src/contracts/index.ts';

/** Such as `oncely.file`, `plan.choose` and `oncely/activity once`. */
export async function listSdkNames() {
  const oncely = await sdk.connect();
  const prefixed = {
    'oncely.': oncely,
    'plan.': oncely.plan('any'),
    'oncely ': sdk,
    'oncely/activity ': activity,
    'oncely/contracts ': contracts,
  };
  return Object.entries(prefixed).flatMap(([prefix, owner]) =>
    Object.keys(owner).map((name) => prefix + name),
  );
}

/** The manual says that each command has a verb of the same name, so `oncely retry` shows `oncely.retry` too. */
export async function listShownSdkNames(root) {
  const folders = ['docs', 'examples'].flatMap((folder) =>
    readdirSync(join(root, folder)).map((name) => join(folder, name)),
  );
  const manual = ['README.md', ...folders]
    .filter((path) => /\.(?:md|mjs)$/.test(path))
    .map((path) => readFileSync(join(root, path), 'utf8'))
    .join('\n');
  return (await listSdkNames()).filter((name) => {
    const [owner, member] = name.split(/[. ]/);
    const shown = name.includes('.')
      ? `${owner}\\.${member}|(?:^|\`|oncely (?=plan))${owner} ${member}`
      : `[\`{,] ?${member}`;
    return new RegExp(`(?:${shown})\\b`, 'm').test(manual);
  });
}
