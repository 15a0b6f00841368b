/** Reads what agents answer. They wrap JSON in prose and in code fences, or write none. */
import { linesOf } from '../trackers/text/body.ts';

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
export function plansIn(answer: string): string[] {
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
