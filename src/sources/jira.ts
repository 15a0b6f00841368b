/**
 * Converts Jira's wiki markup to Markdown. The converters on npm also alter code blocks and `snake_case` names, so this
 * one converts only what is unambiguous.
 */
import { fenced } from './fenced.ts';
import { type Field, findingOfRecord } from './fields.ts';
import type { ReadFinding } from './reading.ts';

const CODE_TAG = /(\{(?:code|noformat)(?::[^{}\n]{0,200})?\})/;
const INLINE =
  /\{\{(?<code>[^{}\n]{1,500})\}\}|\[(?:(?<label>[^[\]|\n]{1,500})\|)?(?<url>(?:https?|mailto):[^[\]|\s]{1,2000})(?:\|smart-\w+)?\]|\[[~^](?<name>[^[\]\n]{1,200})\]|(?<!\S)!(?<picture>[^\s!|][^!|\n]{0,200}\.\w{3,4})(?:\|[^!\n]{0,200})?!|(?<![^\s(|])\*(?<bold>[^\s*](?:[^*\n]{0,500}[^\s*])?)\*(?![\w*])|\{color(?::[^{}\n]{0,30})?\}/g;

export function isJiraExport(columns: string[]): boolean {
  return columns.some((name) => /^issue key$/i.test(name.trim()));
}

export function findingOfJiraRow(
  names: string[],
  fields: (Field | undefined)[],
  cells: string[],
  place: string,
): ReadFinding | undefined {
  const written = findingOfRecord(names, fields, cells, place);
  const converted = cells.map((cell, at) =>
    !fields[at] || fields[at] === 'text' ? convertWikiMarkup(cell) : cell,
  );
  const finding = findingOfRecord(names, fields, converted, place);
  // `essence` is the text that is compared to detect a changed finding. It keeps the original markup, so that
  // improving the conversion does not make findings look changed.
  return written && finding && { ...finding, essence: written.essence ?? written.text };
}

export function convertWikiMarkup(wiki: string): string {
  const pieces = wiki.split(CODE_TAG);
  let markdown = '';
  for (let at = 0; at < pieces.length; at += 4) {
    const [prose = '', tag, code = ''] = pieces.slice(at, at + 3);
    markdown += convertBlocks(prose);
    if (!tag) break;
    const language = /^\{code:(?:language=)?(\w+)[|}]/.exec(tag)?.[1] ?? '';
    markdown = `${markdown.replace(/[^\n]$/, '$&\n')}${fenced(code.replace(/^ *\n/, '').trimEnd(), language)}`;
    if (/^[^\n]/.test(pieces[at + 4] ?? '')) markdown += '\n';
  }
  return markdown;
}

function convertBlocks(prose: string): string {
  return prose
    .split(/\{(?:quote|panel)(?::[^{}\n]{0,200})?\}/)
    .map((piece, at) => {
      const lines = piece.split('\n').map(convertLine).join('\n');
      return at % 2 === 0 ? lines : `\n${lines.trim().replace(/^/gm, '> ')}\n\n`;
    })
    .join('');
}

function convertLine(line: string): string {
  const [opening = '', level, bullets] = /^ ?(?:h([1-6])\. ?|([*#]{1,9}) |bq\. )/.exec(line) ?? [];
  const words = line.slice(opening.length).replace(INLINE, (...match) => {
    const { code, label, url, name, picture, bold } = match.at(-1) as Record<string, string | undefined>;
    if (url) return label ? `[${label}](${url})` : `<${url}>`;
    if (picture) return picture.includes('://') ? `![](${picture})` : `\`${picture}\``;
    return code || name ? `\`${code ?? name}\`` : bold ? `**${bold}**` : '';
  });
  if (level) return `${'#'.repeat(Number(level))} ${words}`;
  if (bullets) return `${'   '.repeat(bullets.length - 1)}${bullets.endsWith('#') ? '1.' : '-'} ${words}`;
  if (opening) return `> ${words}`;
  if (!words.startsWith('||')) return words;
  const header = words.trim().replaceAll('||', '|');
  return `\n${header}\n${header.replace(/[^|]+/g, '---')}`;
}
