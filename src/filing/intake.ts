/** Sources in, findings out. Everything is copied before it is read, so the originals may vanish afterwards. */

import { existsSync } from 'node:fs';
import { realpath } from 'node:fs/promises';
import { basename, dirname, join, relative } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { OncelyError } from '../contracts/errors.ts';
import type { StagedFile } from '../contracts/issue.ts';
import type { Preview } from '../contracts/issue-run.ts';
import { LIMITS, tooManyFindings } from '../contracts/limits.ts';
import { oneLine } from '../contracts/text.ts';
import type { Bytes } from '../home/staged-files.ts';
import { readSource } from '../sources/read.ts';
import type { ReadFinding, ReadOptions } from '../sources/reading.ts';
import type { FingerprintedFinding } from '../store/findings.ts';
import { type Attached, Attachments, type AttachOptions, resolvePath } from './attachments.ts';
import { ATTACHMENT_LIMIT, mediaSuffix, SOURCE_LIMIT, withFile, within } from './files.ts';
import { fingerprintsWithin } from './fingerprints.ts';
import { distinct } from './labels.ts';
import { locate } from './locate.ts';

/** A source that is no file on this machine. */
export interface GivenSource {
  /** What to call it. A suffix picks the format. */
  name: string;
  bytes: Bytes;
  /** A lasting name, such as a URL. With one, changed text under the same title becomes a comment. */
  origin?: string;
  /** Where to look for files that it mentions. Without one, it can attach none. */
  folder?: string;
  /** What its sender says that it is in. The `encoding` option overrides it. */
  encoding?: string;
  /** It has no name of its own, as stdin has none. */
  nameless?: boolean;
}

export interface IntakeOptions extends ReadOptions, AttachOptions {
  cwd: string;
  sources: (string | GivenSource)[];
  attach?: string[];
  /** Added to every finding. */
  labels?: string[];
  assignees?: string[];
  milestone?: string;
  /** Default: the readers of the formats. */
  read?: typeof readSource;
  /** The title of a tracking issue, which becomes the first finding. */
  bundle?: string;
}

export interface Intake extends Omit<Preview<FingerprintedFinding>, 'target'> {
  sources: StagedFile[];
}

interface Document extends Omit<GivenSource, 'bytes'> {
  bytes: Uint8Array;
}

export async function takeIn(options: IntakeOptions): Promise<Intake> {
  const intake: Intake = { sources: [], findings: [], leftovers: [], notes: [] };
  const attachments = new Attachments(options);
  const documents: Document[] = [];
  const pictures: StagedFile[] = [];
  for (const source of options.sources) {
    const { copy, document } = await copySource(source, options);
    intake.sources.push(copy);
    if (document) documents.push(document);
    else pictures.push(copy);
  }
  const loose: Attached[] = documents.length > 0 ? pictures.map((file) => ({ file })) : [];
  for (const path of options.attach ?? [])
    loose.push(await attachments.named(resolvePath(path, options.cwd)));

  for (const document of documents) await read(document, intake, attachments, options);
  if (documents.length === 0) intake.findings = pictures.map((file) => pictureFinding(file, options));
  const [first, second] = intake.findings;
  if (options.one && first && second) intake.findings = [joined(first, intake.findings)];
  for (const attached of loose) place(attached, intake);

  if (options.bundle !== undefined) intake.findings.unshift(trackingFinding(options.bundle, intake, options));
  if (intake.findings.length > LIMITS.findings) throw tooManyFindings('The input');
  for (const [position, finding] of intake.findings.entries()) finding.index = position + 1;
  return intake;
}

/** An image or a video is no document: it becomes an attachment. */
async function copySource(
  source: string | GivenSource,
  options: IntakeOptions,
): Promise<{ copy: StagedFile; document?: Document }> {
  const { cwd, keep } = options;
  if (typeof source !== 'string') {
    const bytes = await buffer(within(SOURCE_LIMIT, source.name, source.bytes));
    const suffix = await mediaSuffix(bytes);
    const copy = await keep(suffix && source.nameless ? `image.${suffix}` : source.name, [bytes]);
    return { copy, document: suffix ? undefined : { ...source, bytes } };
  }
  const path = resolvePath(source, cwd);
  const name = basename(path);
  return withFile(await locate(path, options), options.within === undefined, async ({ head, read }) => {
    if (await mediaSuffix(head)) return { copy: await keep(name, read(ATTACHMENT_LIMIT)) };
    const bytes = await buffer(within(SOURCE_LIMIT, path, read(SOURCE_LIMIT)));
    const where = head
      ? { folder: dirname(path), origin: await originOf(path) }
      : { folder: cwd, nameless: true };
    return { copy: await keep(name, [bytes]), document: { name, bytes, ...where } };
  });
}

/** A file in a repository is the same source in every clone of it. */
async function originOf(written: string): Promise<string> {
  const path = await realpath(written).catch(() => written);
  for (let folder = dirname(path); folder !== dirname(folder); folder = dirname(folder)) {
    if (existsSync(join(folder, '.git'))) return relative(dirname(folder), path);
  }
  return path;
}

async function read(
  document: Document,
  intake: Intake,
  attachments: Attachments,
  options: IntakeOptions,
): Promise<void> {
  const source = oneLine(document.name);
  const reading = await (options.read ?? readSource)(
    { name: document.nameless ? undefined : source, bytes: document.bytes },
    { ...options, encoding: options.encoding ?? document.encoding },
  );
  if (intake.findings.length + reading.findings.length > LIMITS.findings) throw tooManyFindings('The input');
  for (const note of reading.notes) intake.notes.push(`${source}: ${note}`);
  for (const leftover of reading.leftovers) intake.leftovers.push({ source, ...leftover });

  const fingerprintsOf = fingerprintsWithin(reading.findings, document.origin);
  for (const read of reading.findings) {
    const finding = findingOf(read, source, fingerprintsOf(read), options);
    for (const { name, bytes } of read.embedded) {
      attach({ file: await options.keep(name, within(ATTACHMENT_LIMIT, name, [bytes])) }, finding, intake);
    }
    for (const mention of read.mentions) {
      if (document.folder)
        attach(await attachments.mentioned(resolvePath(mention, document.folder)), finding, intake);
      else intake.notes.push(`${source} may not attach local files, so ${oneLine(mention)} stays text.`);
    }
    intake.findings.push(finding);
  }
}

type Stated = Omit<ReadFinding, 'mentions' | 'embedded'>;

function findingOf(
  read: Stated,
  source: string,
  fingerprints: FingerprintedFinding['fingerprints'],
  options: IntakeOptions,
): FingerprintedFinding {
  const { id, title, text, type, priority, closed, place, heading } = read;
  return {
    index: 0,
    id,
    title,
    text,
    labels: distinct([...read.labels, type, priority, ...(options.labels ?? [])]),
    type,
    priority,
    assignees: distinct([...(read.assignees ?? []), ...(options.assignees ?? [])]),
    milestone: options.milestone ?? read.milestone,
    closed,
    attachments: [],
    source,
    place,
    heading,
    fingerprints,
  };
}

function standalone(stated: Stated, source: string, options: IntakeOptions): FingerprintedFinding {
  return findingOf(stated, source, fingerprintsWithin([], undefined)(stated), options);
}

function pictureFinding(file: StagedFile, options: IntakeOptions): FingerprintedFinding {
  const stated = { title: file.name, text: '', essence: file.sha256, labels: [], place: '' };
  return { ...standalone(stated, file.name, options), attachments: [file] };
}

function trackingFinding(written: string, { sources }: Intake, options: IntakeOptions): FingerprintedFinding {
  const title = oneLine(written);
  if (!title) throw new OncelyError('bad_input', '--bundle needs a title for the tracking issue.');
  const stated = { title, text: 'This issue tracks its sub-issues.', labels: [], place: '' };
  return standalone(stated, sources.map(({ name }) => name).join(', '), options);
}

function joined(first: FingerprintedFinding, all: FingerprintedFinding[]): FingerprintedFinding {
  const essence = all.map(({ fingerprints }) => fingerprints.wording).join();
  return {
    ...first,
    text: all.flatMap(({ text }) => text || []).join('\n\n'),
    labels: distinct(all.flatMap(({ labels }) => labels)),
    attachments: all.flatMap(({ attachments }) => attachments),
    missing: all.flatMap(({ missing }) => missing ?? []),
    source: distinct(all.map(({ source }) => source)).join(', '),
    place: '',
    fingerprints: fingerprintsWithin([], undefined)({ title: first.title, text: '', essence }),
  };
}

/** A file given beside the notes goes to the findings that name it, else to the first. */
function place(attached: Attached, intake: Intake): void {
  const name =
    'file' in attached ? attached.file.name : 'missing' in attached ? attached.missing : attached.refused;
  const word = name
    .normalize()
    .replace(/[^\p{L}\p{N}]/gu, (sign) => `\\u{${sign.codePointAt(0)?.toString(16)}}`);
  const mention = new RegExp(`(?<![\\w-])${word}(?![\\w-])`, 'iu');
  const has = ({ attachments }: FingerprintedFinding): boolean =>
    'file' in attached && attachments.some(({ sha256 }) => sha256 === attached.file.sha256);
  const naming = intake.findings.filter(
    (finding) => has(finding) || mention.test(`${finding.title}\n${finding.text}`.normalize()),
  );
  if (intake.findings.length === 0) {
    throw new OncelyError('bad_source', `The sources hold no finding to attach ${name} to.`);
  }
  if (naming.length === 0 && intake.findings.length > 1) {
    intake.notes.push(
      `No finding names ${name}, so it goes to the first. Name it in a finding to put it there.`,
    );
  }
  for (const finding of naming.length > 0 ? naming : intake.findings.slice(0, 1))
    attach(attached, finding, intake);
}

function attach(attached: Attached, finding: FingerprintedFinding, intake: Intake): void {
  if ('refused' in attached) {
    intake.notes.push(
      `${oneLine(attached.refused)} is not an image or a video, so it stays text. Use --attach to attach it.`,
    );
  } else if ('missing' in attached) {
    finding.missing = distinct([...(finding.missing ?? []), attached.missing]);
  } else if (
    !finding.attachments.some(
      ({ name, sha256 }) => name === attached.file.name && sha256 === attached.file.sha256,
    )
  ) {
    finding.attachments.push(attached.file);
  }
}
