/** Reads and spells the targets of hosted trackers. */
import { badInput } from '../../contracts/errors.ts';
import { oneLine } from '../../contracts/text.ts';
import type { RepositoryPlace, TrackerService } from '../hosted/api.ts';
import { SERVICES } from './services.ts';

export interface Address {
  /** The canonical spelling. */
  target: string;
  place: RepositoryPlace;
  service: TrackerService;
}

const NAME = /^(?!\.+$)[\w.-]+$/;
/** What a browser's address may have after OWNER/REPO. */
export const PAGES = 'issues|pulls?|tree|blob|src|commits?|labels|milestones?|releases|actions|projects|wiki';

/**
 * A repository, with or without its site, and then one of its pages. A repository below a sub-path may have a
 * page's name, so only the lists of issues and pull requests count as pages with nothing after them.
 */
const PAGE = new RegExp(
  String.raw`^([\w-]+/[^/]+|(?:\w+://)?[^/]+(?:/[^/]+){2,}?)/(?:(?:issues|pulls?)(?:/(?:\d+|new)(?:/.*)?)?|(?!issues/|pulls?/)(?:${PAGES})/.+)$`,
  'i',
);

/** Takes off what a browser shows after a repository's address. */
function withoutPage(written: string): string {
  return written.replace(/\/?(?:[?#].*)?$/, '').replace(PAGE, '$1');
}

/** A host or a web address, without credentials. */
export function urlOf(written: string): URL | undefined {
  const text = written.includes('://') ? written : `https://${written}`;
  const url = URL.canParse(text) ? new URL(text) : undefined;
  const plain = url && /^https?:$/.test(url.protocol) && !url.username && !url.password && !url.search;
  return plain ? url : undefined;
}

/** The sites that the environment names for a service. The first is the user's usual one. */
export function sitesIn(env: NodeJS.ProcessEnv, service: TrackerService): string[] {
  return service.siteVariables.flatMap((variable) => {
    const written = env[variable]?.trim();
    if (!written) return [];
    const url = urlOf(written);
    if (url) return [service.siteOf(url)];
    throw badInput(`${variable} is neither a host nor a URL. Correct or unset it.`);
  });
}

/** `path` is OWNER/REPO. Both trackers ignore case in it. */
export function addressAt(
  word: string,
  service: TrackerService,
  site: string,
  path: string,
): Address | undefined {
  const [owner = '', repo = '', ...more] = path
    .toLowerCase()
    .replace(/\.git$/, '')
    .split('/');
  if (!NAME.test(owner) || !NAME.test(repo) || more.length > 0) return undefined;
  const spelled = [service.spell(site), owner, repo].filter(Boolean).join('/');
  // A repository may be called "issues", and must not be read back as a page of another.
  const target = `${word}:${spelled}${PAGE.test(spelled) ? '.git' : ''}`;
  return { target, service, place: { service: word, site, owner, repo } };
}

/** Without `env`, a target that spells no site means the public one, as a canonical target does. */
export async function readAddress(written: string, env: NodeJS.ProcessEnv = {}): Promise<Address> {
  const [, prefix = '', rest = ''] = /^(\w+):(.*)$/.exec(written.trim()) ?? [];
  const word = prefix.toLowerCase();
  const service = (await SERVICES.get(word)?.())?.service;
  if (service) {
    const segments = withoutPage(rest).split('/');
    const where = segments.slice(0, -2).join('/');
    const url = urlOf(where);
    const site = where ? url && service.siteOf(url) : (sitesIn(env, service)[0] ?? service.publicSite);
    // A site whose API has a host of its own has no sub-path, so what follows OWNER/REPO there is a page.
    const rooted = site && url && new URL(site).host !== url.host;
    const path = [...(rooted ? url.pathname.split('/').filter(Boolean) : []), ...segments.slice(-2)];
    const address =
      site && !where.endsWith('/') && addressAt(word, service, site, path.slice(0, 2).join('/'));
    if (address) return address;
  }
  throw badInput(
    `${withoutCredentials(written)} is not a target. Write local, local:NAME, origin, github:OWNER/REPO, github:HOST/OWNER/REPO or gitea:URL/OWNER/REPO.`,
  );
}

function withoutCredentials(written: string): string {
  return oneLine(written)
    .replace(/(\/\/|^\w+:(?!.*\/\/)).*@/, '$1…@')
    .replace(/\?.*/, '?…');
}
