import MiniSearch from 'minisearch';
import { stemmer } from 'stemmer';
import { getOrCreate } from '../../contracts/collections.ts';
import type { IssueText } from '../../trackers/tracker.ts';
import { splitWords } from './words.ts';

const tokenize = (text: string): string[] =>
  splitWords(text.toLowerCase()).flatMap((word) => word.split(/[.-]/));

/**
 * Returns the issues that contain every search word, best match first. Another form of a word, or a longer word that
 * starts with it, also counts.
 */
export function searchIssues<I extends IssueText>(issues: I[], words: string): I[] {
  const wanted = tokenize(words).map((word) => ({ word, stem: stemmer(word) }));
  const matches = new Map<string, string[]>();
  // The index serves one search only, so it stores only the words that are searched for.
  const matching = (term: string): string[] =>
    getOrCreate(matches, term, () => {
      const own = stemmer(term);
      return wanted.filter(({ word, stem }) => stem === own || term.startsWith(word)).map(({ word }) => word);
    });
  const index = new MiniSearch({
    idField: 'number',
    fields: ['title', 'body'],
    tokenize,
    processTerm: matching,
  });
  index.addAll(issues);
  const byNumber = new Map(issues.map((issue) => [issue.number, issue]));
  return index
    .search(words, { combineWith: 'AND', boost: { title: 3 }, processTerm: (word) => word })
    .flatMap(({ id }) => byNumber.get(id) ?? []);
}
