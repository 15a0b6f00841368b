/** Gathers what the agent is told of the issue, and copies of its attachments. */
import { createReadStream } from 'node:fs';
import { messageOf } from '../contracts/errors.ts';
import type { Issue, StagedFile } from '../contracts/issue.ts';
import { LIMITS } from '../contracts/limits.ts';
import { allowedBySettings } from '../fetch/settings.ts';
import { stage } from '../store/staged.ts';
import type { Store } from '../store/store.ts';
import type { WorkDetails } from './record.ts';
import { attachmentPath } from './worktree.ts';

/** An issue's text is a stranger's, and may list any number. */
const MOST_ATTACHMENTS = 50;

export async function briefOf(
  store: Store,
  holder: string,
  issue: Issue,
  token: string | undefined,
): Promise<Pick<WorkDetails, 'brief' | 'attachments'>> {
  const attachments: StagedFile[] = [];
  const lines: string[] = [];
  for (const [position, { name, url }] of issue.attachments.entries()) {
    try {
      if (position >= MOST_ATTACHMENTS) throw new Error('there are too many');
      const file = await stage(store, holder, name, await bytesAt(store, url, issue, token));
      lines.push(`- ${attachmentPath(file, attachments.length)}`);
      attachments.push(file);
    } catch (error) {
      lines.push(`- ${name} at ${url} could not be copied: ${messageOf(error)}`);
    }
  }
  const parts = [
    `# Issue ${issue.number}: ${issue.title}`,
    issue.body,
    ...issue.comments.map(({ body }) => `## Comment\n\n${body}`),
    ...(lines.length > 0 ? [`## Attachments\n\n${lines.join('\n')}`] : []),
  ];
  return { brief: parts.join('\n\n'), attachments };
}

/** Only the local tracker may name a file. Of private hosts only the tracker's is open, and only its attachments get the token. */
async function bytesAt(
  store: Store,
  url: string,
  issue: Issue,
  token: string | undefined,
): Promise<AsyncIterable<Buffer> | Buffer[]> {
  const site = new URL(issue.url);
  if (site.protocol === 'oncely:') return createReadStream(new URL(url));
  const { guardedFetch } = await import('../fetch/guarded-fetch.ts');
  const { status, body } = await guardedFetch(url, {
    allow: [
      `${site.hostname}:${site.port || (site.protocol === 'https:' ? 443 : 80)}`,
      ...(await allowedBySettings(store.home)),
    ],
    maxBytes: LIMITS.attachmentBytes,
    headersFor: ({ origin, pathname }): Record<string, string> =>
      token && origin === site.origin && /\/(?:attachments|user-attachments\/assets)\/[\w-]+$/.test(pathname)
        ? { authorization: `token ${token}` }
        : {},
  });
  if (status >= 400) throw new Error(`status ${status}`);
  return [body];
}
