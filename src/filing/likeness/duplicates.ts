/** Which issues a finding is like, and whether it probably reports one of them again. docs/duplicates.md has the figures. */
import type { Duplicate, Finding, Similar } from '../../contracts/issue-run.ts';
import { FOOTER_START } from '../../trackers/text/body.ts';
import type { IssueText } from '../../trackers/tracker.ts';
import { type Text, TextIndex } from './text-index.ts';
import { areVariants, nameOtherFiles } from './variants.ts';
import { termsOf, wordsOf } from './words.ts';

export interface Comparison {
  similar: Similar[];
  duplicateOf?: Duplicate;
}

type Compared = Pick<Finding, 'index' | 'title' | 'text'>;

const SUGGESTED = 3;
const LIKELY = 0.55;
/** The share of their terms that two titles have in common, when they say the same. */
const SAME_TITLE = 0.8;

/** Two people who meet one problem often agree on its title, and on little below it. */
function titlesAgree(first: Text, second: Text): boolean {
  const termsIn = ({ title }: Text): Set<string> => new Set(wordsOf(title).flatMap(termsOf));
  const [a, b] = [termsIn(first), termsIn(second)];
  const shared = [...a].filter((term) => b.has(term)).length;
  return (2 * shared) / (a.size + b.size) >= SAME_TITLE;
}

/** Gives a function that compares one of `findings` with the issues, and with the findings before it. */
export async function comparerOf(
  issues: IssueText[],
  findings: Compared[],
): Promise<(finding: Compared) => Comparison> {
  const texts: Text[] = [
    ...issues.map(({ title, body }) => ({ title, body: body.split(FOOTER_START)[0] ?? '' })),
    ...findings.map(({ title, text }) => ({ title, body: text })),
  ];
  const index = await TextIndex.of(texts);
  const positions = new Map(findings.map((finding, at) => [finding.index, issues.length + at]));

  function named(position: number): Duplicate {
    const issue = issues[position];
    if (issue)
      return { title: issue.title, state: issue.state, issue: { number: issue.number, url: issue.url } };
    const { title, index } = findings[position - issues.length] as Compared;
    return { title, finding: index, issue: null };
  }

  return (finding) => {
    const own = positions.get(finding.index) ?? 0;
    const text = texts[own] as Text;
    const ofIssues = index.nearest(own, 0, issues.length).slice(0, SUGGESTED);
    const ofFindings = index.nearest(own, issues.length, own).slice(0, SUGGESTED);
    const original = [...ofIssues, ...ofFindings].find(({ position, likeness }) => {
      const other = texts[position] as Text;
      const isLike = likeness >= LIKELY || (titlesAgree(text, other) && !nameOtherFiles(text, other));
      return isLike && !areVariants(text, other);
    });
    return {
      similar: ofIssues
        .flatMap(({ position }) => issues[position] ?? [])
        .map(({ number, url, title, state }) => ({ number, url, title, state })),
      duplicateOf: original && named(original.position),
    };
  };
}
