/**
 * How often the secret scan holds back public documents. DOCUMENTS names the folder of the reading benchmark's
 * documents. Each alarm is printed with its lines, so that it can be judged. See docs/trackers.md.
 */
import { test } from 'vitest';
import { readSource } from '../src/sources/read.ts';
import { findSecret } from '../src/trackers/text/secret-scan.ts';
import { labelled } from './reading/labels.ts';

const { DOCUMENTS, PART = 'open' } = process.env;

test.skipIf(!DOCUMENTS)(`alarms in the ${PART} documents`, async () => {
  const counts = { documents: 0, 'documents with an alarm': 0, findings: 0, 'findings with an alarm': 0 };
  for (const { repo, path, text } of labelled(PART, DOCUMENTS)) {
    const { findings } = await readSource({ name: path, bytes: Buffer.from(text) });
    counts.documents++;
    counts.findings += findings.length;
    let alarms = 0;
    for (const { title, text, place } of findings) {
      const posted = `${title}\n${text}`;
      const kind = findSecret(posted);
      if (!kind) continue;
      alarms++;
      console.log(`${repo}/${path}, ${place}: ${kind}`);
      for (const line of posted.split('\n').filter(findSecret))
        console.log(`    ${line.trim().slice(0, 300)}`);
    }
    counts['findings with an alarm'] += alarms;
    counts['documents with an alarm'] += Math.sign(alarms);
  }
  console.table(counts);
});

test('the time for 50 MB of text that nearly matches', () => {
  const pieces = [
    'It is slow. ',
    'a',
    ' ',
    'password=',
    'password: word ',
    ' -u a:bcde',
    '://a:',
    'eyJ-',
    'xoxb-',
    'SG.a',
  ];
  for (const piece of pieces) {
    const text = piece.repeat((50 * 2 ** 20) / piece.length);
    const began = performance.now();
    findSecret(text);
    console.log(`${JSON.stringify(piece)}: ${((performance.now() - began) / 1000).toFixed(1)} s`);
  }
});
