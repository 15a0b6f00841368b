import { PNG } from '../support/notes.ts';

const sarif = {
  version: '2.1.0',
  runs: [
    {
      tool: { driver: { name: 'lint' } },
      results: [
        {
          ruleId: 'no-eval',
          message: { text: 'The input is evaluated.' },
          fingerprints: { 'hash/v1': 'a1' },
        },
        {
          ruleId: 'unused',
          message: { text: 'The total is never read.' },
          locations: [
            { physicalLocation: { artifactLocation: { uri: 'cart.js' }, region: { startLine: 4 } } },
          ],
        },
      ],
    },
  ],
};

/** The sources that each release files on a hosted tracker, so that later ones can show that they would add nothing. */
export const FILED_NOTES = {
  'review.md':
    '## The cart is empty\n\nType: bug\n\n![Shot](shot.png)\n\n## Café names sort last\n\nSee `sort`.\n',
  'audit.txt':
    'Finding 1: Tokens are logged\nIn debug mode.\n\nFinding 2: Backups are not tested\nNot once.\n',
  'backlog.csv':
    'ID,Title,Description,Owner team\n1,Slow export,It takes a minute.,Data\nB-2,No dark mode,,Web\n',
  'agent.json': JSON.stringify([{ title: 'The retry has no limit', body: 'It loops.', labels: ['bug'] }]),
  'scan.sarif': JSON.stringify(sarif),
  'page.html':
    '<h2>The logo is blurred</h2><p>On <b>wide</b> screens.</p><h2>No alt text</h2><p>Anywhere.</p>',
  'report.eml':
    'From: qa@example.org\nSubject: Checkout fails\nMessage-ID: <1@example.org>\n\nWith a coupon.\n',
  'call.vtt': 'WEBVTT\n\n00:01.000 --> 00:04.000\n<v Support>The invoice has the wrong date.\n',
};

export const MENTIONED_FILES = { 'shot.png': PNG };
