/** Reads what agents answer. They wrap JSON in prose and in code fences, or write none. */
import { oneLine, shorten } from '../../contracts/text.ts';
import { isLocal } from '../../trackers/targets/local.ts';
import { linesOf } from '../../trackers/text/body.ts';
import type { StoredWork } from '../record.ts';

const PLAN_HEADING = /^#{1,3}\s+(?:plan|option|approach)\s+(?:\d+|[a-z])\b/i;

/** The list that the answer is, holds in a code block, or has under `key`. */
export function listIn(answer: string, key: string): unknown[] | undefined {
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

/** Several plans under headings or as JSON. Any other text is one plan, whatever JSON it quotes. */
export function parsePlans(answer: string): string[] {
  const text = answer.trim();
  const listed = parsedList(text.replace(/^```(?:json)?\s*\n(.*)\n```$/is, '$1'), 'plans')?.map(planText);
  if (listed?.length && listed.every(Boolean)) return listed;
  const starts = linesOf(text)
    .prose.filter((line) => PLAN_HEADING.test(line.text))
    .map(({ start }) => start);
  if (starts.length < 2) return [text];
  // What stands before the first plan holds for each, and a plan's first line is its title.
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

/** Whether a review's first or last line is the word that it was asked for, and nothing more. */
export function approves(answer: string): boolean {
  const lines = answer.trim().split('\n');
  return [lines[0], lines.at(-1)].some((line) =>
    /^\W*(?:verdict\W+)?(?:approved?|lgtm)\W*$/i.test(line ?? ''),
  );
}

const SUBJECT_LINE = /^\W*(?:commit )?subject\W*?:[*_\s]*?[ \t]*(\S.*)\n?/im;
const SUBJECT_LENGTH = 72;

/** The subject that the agent proposed, or else one that says what the round was for, and the rest of its answer. */
export function buildCommitMessage(
  answer: string,
  { request: { issue, target }, details }: StoredWork,
): { subject: string; summary: string } {
  // For a local issue, "Resolve #12" would close another one wherever the commit is pushed.
  const own = isLocal(target) ? `local issue #${issue.number}` : `#${issue.number}`;
  // "Fixes #5" in a subject would close that issue, and a name would notify somebody.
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
  if (details.commit) usual = `Address the review of ${own}`;
  if (details.verification?.passed === false) usual = `Fix the failing check for ${own}`;
  return {
    subject: proposed && proposed.length <= SUBJECT_LENGTH ? proposed : shorten(usual, SUBJECT_LENGTH),
    summary: answer.replace(SUBJECT_LINE, '').trim(),
  };
}
