import { expect, test } from 'vitest';
import { approves, buildCommitMessage, parsePlans } from '../../src/work/agent/answers.ts';
import { parseVerdict } from '../../src/work/plan-comments.ts';

test.each([
  ['plain text', 'Change the sign.', ['Change the sign.']],
  ['text that quotes JSON', 'Set it to ["a", "b"].', ['Set it to ["a", "b"].']],
  ['headings in code', '## Plan 1\n```\n## Plan 2\n```', ['## Plan 1\n```\n## Plan 2\n```']],
  [
    'headings, with a preface',
    'Both are safe.\n# Option A\nx\n# option B: y',
    ['# Option A\nx\n\nBoth are safe.', '# option B: y\n\nBoth are safe.'],
  ],
  ['a JSON list', '["x", "y"]', ['x', 'y']],
  ['fenced JSON', '```json\n{"plans": [{"title": "T", "text": "x"}]}\n```', ['# T\n\nx']],
])('plans are read from %s', (_what, answer, plans) => expect(parsePlans(answer)).toEqual(plans));

test.each([
  ['APPROVED', true],
  ['I read all of it.\n\n**Approved.**', true],
  ['Not approved', false],
  ['APPROVED, once it has a test', false],
])('the review "%s" approves: %s', (answer, verdict) => expect(approves(answer)).toBe(verdict));

test.each([
  ['**Subject:** `Add the numbers`\n\nDone.', 'Add the numbers'],
  ['Subject: Fixes #5 for @ana', 'Fixes issue 5 for ana'],
  ['Subject: Add as acme/shop#12 does (#12)', 'Add as acme/shop issue 12 does (#12)'],
  [`Subject: ${'long '.repeat(20)}`, 'Resolve #12: Wrong sum'],
  ['Done.', 'Resolve #12: Wrong sum'],
])('the commit for "%s" is "%s"', (answer, subject) => {
  const issue = { number: 12, title: 'Wrong sum' };
  const subjectOn = (target) =>
    buildCommitMessage(answer, { request: { issue, target }, details: {} }).subject;
  expect(subjectOn('github:acme/shop')).toBe(subject);
  expect(subjectOn('local:shop')).toBe(subject.replace('#12', 'local issue #12'));
});

test.each([
  ['/oncely choose 2', { state: 'chosen', choice: 2 }],
  [' `/oncely Choose plan #1`, but keep the name\r\n', { choice: 1, comment: 'but keep the name' }],
  ['/oncely revise: smaller', { state: 'revise', comment: 'smaller' }],
  ['@oncely reject', { state: 'rejected' }],
  ['/oncely approve', undefined],
  ['/oncely choose 3', undefined],
  ['/oncely revise', undefined],
  ['> /oncely reject\n\nWhat does that do?', undefined],
])('the comment %j answers two plans as %j', (text, verdict) =>
  expect(parseVerdict(text, { version: 1, plans: [{}, {}] })).toEqual(
    verdict && expect.objectContaining(verdict),
  ),
);
