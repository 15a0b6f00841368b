/**
 * The hidden line that ends whatever oncely posts. It is how any home learns what was filed, so its form
 * can never change: `<!-- oncely:v1 key=K edits=K,K marks=F,F owed=F,F parent=N blockedBy=N -->`, each field optional.
 * Fields may be added, as `sets=S,S left=S,S withdrawn=true sourceLabels=L,L` were.
 */
import type { Membership } from '../../contracts/issue-state.ts';
import { isClosingLine, linesOf, withClosedFence } from './body.ts';

export interface Marker extends Partial<Membership> {
  /** The write that made this issue or comment. */
  key?: string;
  /** The latest writes that changed it. */
  edits: string[];
  fingerprints: string[];
  /** The fingerprints of attachments that it was filed with, and did not show at first. */
  owed: string[];
  /** Links that the tracker has no field for. */
  parent?: number;
  blockedBy?: number;
  /** `oncely undo` took the issue back. */
  withdrawn?: true;
  /** The labels that oncely added from a document, in the form that `hosted/source-labels.ts` gives them. */
  sourceLabels?: string[];
}

const MARKER = /^<!-- oncely:v1((?: \w+=[\w,]+)*) -->$/;

export function withMarker(text: string, marker: Partial<Marker>): string {
  const fields = Object.entries(marker)
    .map(([name, value]) => [name === 'fingerprints' ? 'marks' : name, value])
    .filter(([, value]) => String(value ?? ''));
  const line = `<!-- oncely:v1${fields.map(([name, value]) => ` ${name}=${value}`).join('')} -->`;
  return `${withClosedFence(text)}\n\n${line}`;
}

/**
 * Takes a body apart. A marker counts on a line of its own outside code, at the end or under oncely's last
 * line, where it stays when a person writes on below.
 */
export function readMarker(body: string): { text: string; marker: Marker | undefined } {
  const lines = body.includes('<!-- oncely:v1') ? linesOf(body).prose.filter(({ text }) => text) : [];
  const end = body.trimEnd().length;
  const line = lines.findLast(
    ({ text, start }, index) =>
      MARKER.test(text) && (start + text.length === end || isClosingLine(lines[index - 1]?.text ?? '')),
  );
  if (!line) return { text: body, marker: undefined };

  const fields = new URLSearchParams(MARKER.exec(line.text)?.[1]?.replaceAll(' ', '&'));
  return {
    text: body.slice(0, line.start).trimEnd() + body.slice(line.start + line.text.length, end),
    marker: {
      key: fields.get('key') ?? undefined,
      edits: fields.get('edits')?.split(',') ?? [],
      fingerprints: fields.get('marks')?.split(',') ?? [],
      owed: fields.get('owed')?.split(',') ?? [],
      parent: Number(fields.get('parent')) || undefined,
      blockedBy: Number(fields.get('blockedBy')) || undefined,
      sets: fields.get('sets')?.split(','),
      left: fields.get('left')?.split(','),
      withdrawn: fields.has('withdrawn') || undefined,
      sourceLabels: fields.get('sourceLabels')?.split(','),
    },
  };
}

/** Keeps quoted text from passing for one of oncely's hidden lines. */
export function defuse(text: string): string {
  return text.replace(/<!--(?= \/?oncely:)/g, '<!-- quoted');
}
