/** Gathers what the agent is told of the issue, and copies of its attachments. */
import { createReadStream } from 'node:fs';
import { unescape as unescapeUrl } from 'node:querystring';
import { messageOf } from '../../contracts/errors.ts';
import type { Issue, StagedFile } from '../../contracts/issue.ts';
import { LIMITS } from '../../contracts/limits.ts';
import { allowedBySettings } from '../../fetch/settings.ts';
import { stage } from '../../store/staged.ts';
import type { Store } from '../../store/store.ts';
import { attachmentPath } from '../git/worktree.ts';
import type { WorkDetails } from '../record.ts';

/** An issue's text is a stranger's, and may list any number. */
const MOST_ATTACHMENTS = 50;
/** An address in Markdown, in HTML or bare, with its link's text. Gitea's editor leaves out the host. */
const LINK = /(?:\[([^[\]\n]{0,200})\]\()?((?:https?:\/\/|(?<=[("])\/(?=attachments\/))[^\s<>()"'`]+)/g;
/** Gitea's, and GitHub's present and former ones. */
const UPLOAD_PATH =
  /\/attachments\/[\w-]+$|^\/(?:user-attachments|[^/]+\/[^/]+)\/(?:assets(?:\/\d+)?\/[\w-]+|files\/\d+\/[^/]+)$/;
const OLD_UPLOADS = 'https://user-images.githubusercontent.com';

export async function briefOf(
  store: Store,
  holder: string,
  issue: Issue,
  token: string | undefined,
  signedUrls: () => Promise<string[]>,
): Promise<Pick<WorkDetails, 'brief' | 'attachments'>> {
  const attachments: StagedFile[] = [];
  const lines: string[] = [];
  let signed: Promise<string[]> | undefined;
  const download = (url: string): ReturnType<typeof bytesAt> =>
    bytesAt(store, url, issue, token).catch(async (error: unknown) => {
      signed ??= signedUrls();
      const id = new URL(url).pathname.split('/').at(-1) ?? url;
      const copy = (await signed).find((other) => other.includes(id));
      if (copy) return bytesAt(store, copy, issue, undefined);
      throw error;
    });
  for (const [position, { name, url }] of attachmentsOf(issue).entries()) {
    try {
      if (position >= MOST_ATTACHMENTS) throw new Error('there are too many');
      const bytes = await download(url);
      const file = await stage(store, holder, await withExtension(name, bytes), bytes);
      lines.push(
        `- ${attachmentPath(file, attachments.length)}${url.startsWith('file:') ? '' : ` is ${url}`}`,
      );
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

/** Those that the tracker lists, and the uploads that people linked to. GitHub knows of an upload only by its link. */
export function attachmentsOf({ url: site, body, comments, attachments }: Issue): Issue['attachments'] {
  const files = new Map(attachments.map((file) => [file.url, file]));
  const links = [body, ...comments.map((comment) => comment.body)].flatMap((text) => [
    ...text.matchAll(LINK),
  ]);
  for (const [, label, written = ''] of links) {
    const address = written.replace(/[.,;:!?]+$/, '');
    const url = URL.canParse(address, site) ? new URL(address, site) : undefined;
    const onSite = url?.protocol.startsWith('http') && url.origin === new URL(site).origin;
    if (!url || !(onSite ? UPLOAD_PATH.test(url.pathname) : url.origin === OLD_UPLOADS)) continue;
    const last = unescapeUrl(url.pathname.split('/').at(-1) ?? '');
    if (!files.has(url.href))
      files.set(url.href, { name: last.includes('.') ? last : label || last, url: url.href });
  }
  return [...files.values()];
}

/** GitHub's pictures have no name, and an agent's tools tell a picture by its extension. */
async function withExtension(name: string, bytes: Awaited<ReturnType<typeof bytesAt>>): Promise<string> {
  if (/\.\w{1,5}$/.test(name) || !Array.isArray(bytes) || !bytes[0]) return name;
  const type = await (await import('file-type')).fileTypeFromBuffer(bytes[0]);
  return type ? `${name}.${type.ext}` : name;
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
  const { guardedFetch } = await import('../../fetch/guarded-fetch.ts');
  const { status, body } = await guardedFetch(url, {
    allow: [
      `${site.hostname}:${site.port || (site.protocol === 'https:' ? 443 : 80)}`,
      ...(await allowedBySettings(store.home)),
    ],
    maxBytes: LIMITS.attachmentBytes,
    headersFor: ({ origin, pathname }): Record<string, string> =>
      token && origin === site.origin && UPLOAD_PATH.test(pathname)
        ? { authorization: `token ${token}` }
        : {},
  });
  if (status >= 400) throw new Error(`status ${status}`);
  return [body];
}
