import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { More } from '../parts/states.tsx';

const PAGE_LINES = 400;
const PAGE_FILES = 30;
const CLASSES: Record<string, string> = { '+': 'added', '-': 'removed', '@': 'hunk' };

/** Makes control and bidirectional characters visible, because they could hide or reorder code in a review. */
const revealed = (line: string): string =>
  line
    .replace(/\r$/, '')
    .replace(
      /[^\P{Cc}\t]|[\u202a-\u202e\u2066-\u2069]/gu,
      (sign) => `‹U+${sign.charCodeAt(0).toString(16)}›`,
    );

/** Renders a unified diff from git, with one section for each file. */
export function Diff({ diff }: { diff: string }): VNode {
  const [limit, setLimit] = useState(PAGE_FILES);
  const files = `\n${diff.trimEnd()}`.split('\ndiff --git ').slice(1);
  return (
    <>
      {files.slice(0, limit).map((file) => (
        <FileDiff key={file.split('\n', 1)[0]} lines={file.split('\n')} />
      ))}
      <More left={files.length - limit} onClick={() => setLimit(2 * limit)} />
    </>
  );
}

function FileDiff({ lines: [names = '', ...rest] }: { lines: string[] }): VNode {
  const [limit, setLimit] = useState(PAGE_LINES);
  const start = rest.findIndex((line) => line.startsWith('@@'));
  const [header, lines] = start < 0 ? [rest, []] : [rest.slice(0, start), rest.slice(start)];
  const count = (sign: string): number => lines.filter((line) => line.startsWith(sign)).length;
  return (
    <details class="diff" open>
      <summary>
        <code>{revealed(names.replace(/^a\/(.*) b\/\1$/, '$1'))}</code>
        <span class="quiet">
          +{count('+')} −{count('-')}
        </span>
      </summary>
      <pre>
        {[...header.filter((line) => !/^(index|---|\+\+\+) /.test(line)), ...lines.slice(0, limit)].map(
          (line, at) => (
            <span key={at} class={CLASSES[line[0] ?? '']}>
              {`${revealed(line)}\n`}
            </span>
          ),
        )}
      </pre>
      <More left={lines.length - limit} onClick={() => setLimit(4 * limit)} />
    </details>
  );
}
