/**
 * Parses agents' answers: lists of findings, plans, reviews and commit subjects. An agent may wrap JSON in prose or a
 * code fence, or write no JSON at all.
 */
import { oneLine, shorten } from '../../contracts/text.ts';
import { isLocal } from '../../trackers/targets/local.ts';
import { splitOutsideCode } from '../../trackers/text/body.ts';
import type { StoredWork } from '../record.ts';
import type { Change } from '../state.ts';

const PLAN_HEADING = /^#{1,3}\s+(?:plan|option|approach)\s+(?:\d+|[a-z])\b/i;

/**
 * Finds a JSON array in an answer. The array may be the whole answer, stand in a code block or in prose, or be the
 * field `key` of an object.
 */
export function findJsonList(answer: string, key: string): unknown[] | undefined {
  const fenced = [...answer.matchAll(/^```(?:json)?\s*\n(.*?)^```/gims)].map(([, code = '']) => code);
  const loose = [/\[.*\]/s, /\{.*\}/s].map((pattern) => pattern.exec(answer)?.[0] ?? '');
  return [answer, ...fenced, ...loose].map((text) => parsedList(text, key)).find(Boolean);
}

function parsedList(text: string, key: string): unknown[] | undefined {
  try {
    const value = JSON.parse(text);
    const list = Array.isArray(value) ? value : value?.[key];
    return Array.isArray(list) ? list : undefined;
  } catch {
    return undefined;
  }
}

/**
 * Splits an answer into plans, which are under headings such as "## Plan 1" or in a JSON list. Any other answer is a
 * single plan, even if it quotes JSON.
 */
export function parsePlans(answer: string): string[] {
  const text = answer.trim();
  const listed = parsedList(text.replace(/^```(?:json)?\s*\n(.*)\n```$/is, '$1'), 'plans')?.map(planText);
  if (listed?.length && listed.every(Boolean)) return listed;
  const starts = splitOutsideCode(text)
    .prose.filter((line) => PLAN_HEADING.test(line.text))
    .map(({ start }) => start);
  if (starts.length < 2) return [text];
  // Text before the first plan applies to all of them. It is appended to each, since a plan's first line serves as its
  // title.
  const preface = text.slice(0, starts[0]).trim();
  return starts.map((start, at) =>
    [text.slice(start, starts[at + 1]).trim(), preface].filter(Boolean).join('\n\n'),
  );
}

function planText(plan: unknown): string {
  if (typeof plan === 'string') return plan.trim();
  const { title, text, body = text, plan: words = body } = (plan ?? {}) as Record<string, unknown>;
  return typeof words === 'string'
    ? [typeof title === 'string' && `# ${title}`, words].filter(Boolean).join('\n\n')
    : '';
}

/** Tells whether the first or the last line of a review is just "APPROVED" or "LGTM". */
export function approves(answer: string): boolean {
  const lines = answer.trim().split('\n');
  return [lines[0], lines.at(-1)].some((line) =>
    /^\W*(?:verdict\W+)?(?:approved?|lgtm)\W*$/i.test(line ?? ''),
  );
}

const SUBJECT_LINE = /^\W*(?:commit )?subject\W*?:[*_\s]*?[ \t]*(\S.*)\n?/im;
const SUBJECT_LENGTH = 72;

/**
 * Splits an answer into the commit subject that the agent proposed and the remaining summary. If the agent proposed no
 * usable subject, a standard one is used.
 */
export function buildCommitMessage(
  answer: string,
  { request: { issue, target }, details }: StoredWork,
  { squash }: Pick<Change, 'squash'> = {},
): { subject: string; summary: string } {
  // An issue of the local tracker is written as "local issue #12". A plain "Resolve #12" would close an unrelated
  // issue 12 on the host that the commit is pushed to.
  const own = isLocal(target) ? `local issue #${issue.number}` : `#${issue.number}`;
  // References and @mentions are disabled, since "Fixes #5" in a subject would close that issue, and "@name" would
  // notify somebody.
  const inert = (text: string): string =>
    oneLine(text)
      .replace(/(?<=\/[\w.-]+)#(?=\d)/g, ' issue ')
      .replace(/(?<![\w&])(?:(?:local )?issue )?[#!](\d+)/gi, (_, number) =>
        Number(number) === issue.number ? own : `issue ${number}`,
      )
      .replace(/(?<!\w)@(?=\w)/g, '');
  const proposed = inert(SUBJECT_LINE.exec(answer)?.[1] ?? '')
    .replace(/^[*_\s]+|[*_.\s]+$/g, '')
    .replace(/^(["`])(.*)\1$/, '$2');
  let usual = `Resolve ${own}: ${inert(issue.title)}`;
  if (details.commit && (!squash || details.pushed)) usual = `Address the review of ${own}`;
  if (details.verification?.passed === false && !squash) usual = `Fix the failing check for ${own}`;
  return {
    subject: proposed && proposed.length <= SUBJECT_LENGTH ? proposed : shorten(usual, SUBJECT_LENGTH),
    summary: answer.replace(SUBJECT_LINE, '').trim(),
  };
}
