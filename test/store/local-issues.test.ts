import { expect, inject, test, vi } from 'vitest';
import { LocalIssues } from '../../src/store/local-issues.ts';
import { freshStore } from '../support/store.ts';

// Filing reads each issue that it makes, so reading the whole tracker for one would cost the square of a run's size.
test.skipIf(inject('postgres'))('SQLite finds the rows of one issue by its number', async () => {
  const store = await freshStore();
  const issues = new LocalIssues(store, 'local');
  const queries = vi.spyOn(store, 'query');
  await Promise.all([issues.read(1), issues.comments(1), issues.readFingerprints(1)]);

  const plans = [];
  for (const [text, ...values] of [...queries.mock.calls])
    plans.push((await store.query(`explain query plan ${text}`, ...values)).rows[0].detail);
  expect(plans).toEqual(Array(3).fill(expect.stringContaining('(target=? AND number=?')));
});
