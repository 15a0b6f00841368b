/** Finds issues by their words. */
import MiniSearch from 'minisearch';
import type { Finding, Similar } from '../contracts/issue-run.ts';
import { FOOTER_START } from '../trackers/text/body.ts';
import type { IssueText } from '../trackers/tracker.ts';

/** Han and kana have no spaces, so each character counts as a word. */
const WORD =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}])[\p{L}\p{M}\p{N}])+/gu;
const FILLER = new Set(
  'a an and are as at be by for from in is it not of on or that the this to was when with'.split(' '),
);
const COMPARED_LENGTH = 600;
/** These two bound the work for each finding, however many issues the tracker has. */
const WORDS_COMPARED = 10;
const TOO_COMMON = 200;

const wordsOf = (text: string): string[] => text.normalize().toLowerCase().match(WORD) ?? [];

function indexOf(issues: Pick<IssueText, 'number' | 'title' | 'body'>[]): MiniSearch {
  const index = new MiniSearch({
    idField: 'number',
    fields: ['title', 'body'],
    tokenize: wordsOf,
    searchOptions: { boost: { title: 3 } },
  });
  index.addAll(issues);
  return index;
}

/** The issues that hold every word, or a word that starts with it, best first. */
export function searchIssues<I extends IssueText>(issues: I[], words: string): I[] {
  const byNumber = new Map(issues.map((issue) => [issue.number, issue]));
  return indexOf(issues)
    .search(words, { prefix: true, combineWith: 'AND' })
    .flatMap(({ id }) => byNumber.get(id) ?? []);
}

/** Gives a function from a finding to the three issues most like it. */
export function similarAmong(issues: IssueText[]): (finding: Pick<Finding, 'title' | 'text'>) => Similar[] {
  const own = issues.map((issue) => ({
    ...issue,
    body: (issue.body.split(FOOTER_START)[0] ?? '').slice(0, COMPARED_LENGTH),
  }));
  const byNumber = new Map(own.map((issue) => [issue.number, issue]));
  const index = indexOf(own);
  const uses = new Map<string, number>();
  for (const { title, body } of own) {
    for (const word of new Set(wordsOf(`${title} ${body}`))) uses.set(word, (uses.get(word) ?? 0) + 1);
  }
  const telling = (text: string): string[] =>
    [...new Set(wordsOf(text))]
      .filter((word) => !FILLER.has(word) && (uses.get(word) ?? Infinity) <= TOO_COMMON)
      .sort((a, b) => (uses.get(a) ?? 0) - (uses.get(b) ?? 0));

  return ({ title, text }) => {
    const words = new Set([...telling(title), ...telling(text.slice(0, COMPARED_LENGTH))]);
    return index
      .search([...words].slice(0, WORDS_COMPARED).join(' '))
      .slice(0, 3)
      .flatMap(({ id }) => byNumber.get(id) ?? [])
      .map(({ number, url, title, state }) => ({ number, url, title, state }));
  };
}
