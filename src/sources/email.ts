import PostalMime, { type Attachment, type Email } from 'postal-mime';
import { oneLine } from '../contracts/text.ts';
import { paragraphPlaces, withoutMentions } from './converted.ts';
import { decode } from './decode.ts';
import { HiddenParts } from './hidden.ts';
import { htmlToMarkdown } from './html-to-markdown.ts';
import { embeddedPicture } from './pictures.ts';
import { readProse } from './prose/read-prose.ts';
import type { Contents, EmbeddedFile, ReadOptions, Source } from './reading.ts';

interface Content {
  text: string;
  attachments: Attachment[];
}

const [LF, CR] = [10, 13];
const PREFIXES = /^(?:(?:re|fwd?|aw|wg):\s*)+/i;
const FORWARDED = /^(?:fwd?|wg):/i;

export async function read(source: Source, options: ReadOptions): Promise<Contents> {
  // A mail that declares its character sets is decoded with them. Any other mail is decoded like a text file.
  const namesCharset = /charset=/i.test(Buffer.from(source.bytes.subarray(0, 65_536)).toString('latin1'));
  const bytes = source.bytes.includes(LF)
    ? source.bytes
    : source.bytes.map((byte) => (byte === CR ? LF : byte));
  const mail = await PostalMime.parse(namesCharset && !options.encoding ? bytes : decode(source, options));
  const hidden = options.includeHidden ? undefined : new HiddenParts();
  const { text, attachments } = await readContent(mail, hidden);
  const carried = new Map<string, EmbeddedFile>();
  const files = attachments.map(({ content, filename, mimeType, contentId }) => {
    const bytes = new Uint8Array(content as ArrayBuffer);
    const name = oneLine(filename?.split(/[\\/]/).at(-1) ?? '').replace(/^\.+$/, '');
    const file = name ? { name, bytes } : embeddedPicture(bytes, mimeType);
    if (contentId) carried.set(toCidUrl(contentId), file);
    return file;
  });

  const title = mail.subject?.replace(PREFIXES, '') || undefined;
  const body = text.trim() || title ? text : files.map(({ name }) => name).join('\n');
  if (!body.trim() && !title) hidden?.refuseIfAny(source);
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
  return hidden?.addNote(contents) ?? contents;
}

/**
 * Returns a mail's text and attachments. A forwarded mail is included, whether it is quoted or attached. In a reply,
 * the quoted text stays quoted, so it does not become findings of its own.
 */
async function readContent(mail: Email, hidden: HiddenParts | undefined): Promise<Content> {
  const own = readBody(mail, hidden);
  if (!FORWARDED.test(mail.subject ?? '')) return own;
  const texts = [unquoted(own.text)];
  const attachments: Attachment[] = [];
  for (const attachment of own.attachments) {
    const hiddenBefore = hidden?.total;
    const inner =
      attachment.mimeType === 'message/rfc822' &&
      readBody(await PostalMime.parse(attachment.content), hidden);
    // A forwarded mail that has hidden content is not attached to the issue, because that would publish the content.
    if (hidden?.total === hiddenBefore) attachments.push(attachment);
    else hidden?.add('attachment');
    if (!inner) continue;
    texts.push(inner.text);
    attachments.push(...inner.attachments);
  }
  return { text: texts.join('\n\n'), attachments };
}

/** Returns a mail's text and attachments. A picture that is used only inside hidden HTML elements is left out. */
function readBody({ html, text = '', attachments }: Email, hidden: HiddenParts | undefined): Content {
  if (!html) return { text: text.replace(/\r\n?/g, '\n'), attachments };
  const hiddenPictures = new Set<string>();
  const markdown = htmlToMarkdown(html, { hidden, hiddenPictures });
  const isShown = ({ contentId = '' }: Attachment): boolean =>
    !hiddenPictures.has(toCidUrl(contentId)) || markdown.includes(`(${toCidUrl(contentId)})`);
  return { text: markdown, attachments: attachments.filter(isShown) };
}

const toCidUrl = (contentId: string): string => `cid:${contentId.replace(/^<|>$/g, '')}`;

/** Removes one level of quoting if the text contains a quoted "From:" line, which marks a forwarded mail. */
function unquoted(text: string): string {
  return /^> \**(?:from|von|de) ?:/im.test(text) ? text.replace(/^> ?/gm, '') : text;
}
