import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { historyFromJSON } from '@temporalio/common/proto-utils';
import { expect, test } from 'vitest';
import { replay } from '../../chaos/histories.ts';
import { ROOT } from '../support/home.ts';

test('the campaign notices a history that does not replay, also one that breaks off before a task', async () => {
  const text = readFileSync(join(ROOT, 'test/fixtures/0.2.0/histories/webFetch-completed-45.json'), 'utf8');
  const sound = historyFromJSON(JSON.parse(text)).events;
  const doctored = historyFromJSON(JSON.parse(text)).events;
  const at = doctored.findIndex((event) => event.activityTaskScheduledEventAttributes);
  doctored[at].activityTaskScheduledEventAttributes.activityType.name = 'another';
  const end = sound.findIndex((event, index) => index > at && event.workflowTaskStartedEventAttributes) + 1;
  const histories = {
    sound,
    doctored,
    'sound, broken off': sound.slice(0, end),
    'doctored, broken off': doctored.slice(0, end),
  };

  const recorded = Object.entries(histories).map(([workflowId, events]) => ({
    workflowId,
    history: { events },
  }));
  const failed = [];
  for await (const { workflowId, error } of replay(recorded)) if (error) failed.push(workflowId);
  expect(failed).toEqual(['doctored', 'doctored, broken off']);
});
