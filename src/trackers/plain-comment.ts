import { FOOTER_START } from './text/body.ts';
import type { Draft } from './write.ts';

/** Builds a comment with no attachments and no live mentions. Its footer names the execution that posts it. */
export function buildPlainComment(text: string, kind: string, id: string): Draft {
  const footer = `${FOOTER_START} ${kind} \`${id}\`</sub>`;
  const none = { labels: [], assignees: [], attachments: [], fingerprints: [] };
  return { ...none, title: '', text, footer, liveMentions: false };
}
