import PostalMime, { type Attachment, type Email } from 'postal-mime';
import { oneLine } from '../contracts/text.ts';
import { paragraphPlaces, withoutMentions } from './converted.ts';
import { decode } from './decode.ts';
import { htmlToMarkdown } from './html-to-markdown.ts';
import { embeddedPicture } from './pictures.ts';
import { readProse } from './prose/read-prose.ts';
import type { Contents, EmbeddedFile, ReadOptions, Source } from './reading.ts';

const [LF, CR] = [10, 13];
const PREFIXES = /^(?:(?:re|fwd?|aw|wg):\s*)+/i;
const FORWARDED = /^(?:fwd?|wg):/i;

export async function read(source: Source, options: ReadOptions): Promise<Contents> {
  // A mail that names its own character sets is read by them. One that names none is text like any other.
  const namesCharset = /charset=/i.test(Buffer.from(source.bytes.subarray(0, 65_536)).toString('latin1'));
  const bytes = source.bytes.includes(LF)
    ? source.bytes
    : source.bytes.map((byte) => (byte === CR ? LF : byte));
  const mail = await PostalMime.parse(namesCharset && !options.encoding ? bytes : decode(source, options));
  const { text, attachments } = await contentOf(mail);
  const carried = new Map<string, EmbeddedFile>();
  const files = attachments.map(({ content, filename, mimeType, contentId }) => {
    const bytes = new Uint8Array(content as ArrayBuffer);
    const name = oneLine(filename?.split(/[\\/]/).at(-1) ?? '').replace(/^\.+$/, '');
    const file = name ? { name, bytes } : embeddedPicture(bytes, mimeType);
    if (contentId) carried.set(`cid:${contentId.replace(/^<|>$/g, '')}`, file);
    return file;
  });

  const title = mail.subject?.replace(PREFIXES, '') || undefined;
  const body = text.trim() || title ? text : files.map(({ name }) => name).join('\n');
  const contents = withoutMentions(
    await readProse(body, source, {
      ...options,
      plain: true,
      title,
      carried,
      placeOf: paragraphPlaces(body),
    }),
  );
  const { findings, notes } = contents;

  const sender = [mail.from?.name, mail.from?.address && `(${mail.from.address})`].filter(Boolean).join(' ');
  const facts = Object.entries({
    From: sender,
    Date: mail.date,
    Subject: findings[0]?.title === title ? '' : title,
  }).filter(([, value]) => value);
  for (const finding of findings) {
    finding.essence ??= finding.text;
    finding.text = [finding.text, ...facts.map(([name, value]) => `**${name}:** ${value}`)]
      .filter(Boolean)
      .join('\n\n');
  }

  const shown = new Set(findings.flatMap(({ embedded }) => embedded));
  for (const file of files) {
    if (shown.has(file) || notes.some((note) => note.includes(` ${file.name} (`))) continue;
    const naming = findings.find(({ text }) => text.includes(file.name));
    (naming ?? findings[0])?.embedded.push(file);
    if (!naming && findings.length > 1)
      notes.push(`No finding names the attachment ${file.name}, so it goes with the first.`);
  }
  return contents;
}

/** What a mail forwards is its content, whether it is quoted or attached. What a reply quotes is not. */
async function contentOf(mail: Email): Promise<{ text: string; attachments: Attachment[] }> {
  if (!FORWARDED.test(mail.subject ?? '')) return { text: textOf(mail), attachments: mail.attachments };
  const texts = [unquoted(textOf(mail))];
  const attachments: Attachment[] = [];
  for (const attachment of mail.attachments) {
    const inner = attachment.mimeType === 'message/rfc822' && (await PostalMime.parse(attachment.content));
    if (inner) texts.push(textOf(inner));
    attachments.push(attachment, ...(inner ? inner.attachments : []));
  }
  return { text: texts.join('\n\n'), attachments };
}

function textOf({ html, text = '' }: Email): string {
  return html ? htmlToMarkdown(html) : text.replace(/\r\n?/g, '\n');
}

/** A forwarded mail is quoted with its sender's line, and a quote inside it is not. */
function unquoted(text: string): string {
  return /^> \**(?:from|von|de) ?:/im.test(text) ? text.replace(/^> ?/gm, '') : text;
}
