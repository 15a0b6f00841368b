/** Which issues a finding is like, and whether it probably reports one of them again. docs/duplicates.md has the figures. */
import type { Duplicate, Finding, Similar } from '../../contracts/issue-run.ts';
import { FOOTER_START } from '../../trackers/text/body.ts';
import type { IssueText } from '../../trackers/tracker.ts';
import { type Text, TextIndex } from './text-index.ts';
import { areVariants } from './variants.ts';

export interface Comparison {
  similar: Similar[];
  duplicateOf?: Duplicate;
}

type Compared = Pick<Finding, 'index' | 'title' | 'text'>;

const SUGGESTED = 3;
const LIKELY = 0.55;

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
    const ofIssues = index.nearest(own, 0, issues.length).slice(0, SUGGESTED);
    const ofFindings = index.nearest(own, issues.length, own).slice(0, SUGGESTED);
    const original = [...ofIssues, ...ofFindings].find(
      ({ position, likeness }) =>
        likeness >= LIKELY && !areVariants(texts[own] as Text, texts[position] as Text),
    );
    return {
      similar: ofIssues
        .flatMap(({ position }) => issues[position] ?? [])
        .map(({ number, url, title, state }) => ({ number, url, title, state })),
      duplicateOf: original && named(original.position),
    };
  };
}
