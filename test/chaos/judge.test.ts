import { expect, test } from 'vitest';
import { judge } from '../../chaos/judge.ts';

const line = (fields) => `${JSON.stringify(fields)}\n`;
const START = line({ event: 'start' });
const FINDING = line({ event: 'finding', title: 'fx1issue', outcome: 'created' });
const END = line({ event: 'end', state: 'done' });
const issue = (more) => ({
  receiver: 'Gitea',
  title: 'fx1issue',
  open: true,
  disowned: false,
  holds: [],
  ...more,
});

/** Judges the records of a faultless campaign after `doctor` has changed them. Gives what is not zero. */
function judged(doctor) {
  const records = {
    orders: [
      {
        name: 'both',
        executions: { 'run-1': 'done', 'reminder-1': 'done' },
        effects: [
          { receiver: 'Gitea', token: 'fx1issue' },
          { receiver: 'Gitea', token: 'fx1issue/fx1picture' },
          { receiver: 'blind webhook', token: 'fx1text', delivery: { id: 'reminder-1', channel: 'webhook' } },
        ],
        logs: { 'run-1': ['fx1issue'] },
        finished: true,
      },
    ],
    marks: [{ receiver: 'blind webhook', token: 'fx1text' }],
    issues: [issue({ holds: ['fx1picture'] })],
    logs: { 'run-1': START + FINDING + END },
    signals: [],
    endings: {
      'run-1': { state: 'done', unconfirmed: [] },
      'reminder-1': { state: 'done', unconfirmed: [] },
    },
    struck: [],
    leftRunning: [],
    heldBack: [],
    deleted: [],
    retried: [],
  };
  doctor(records);
  const { failures, remarks } = judge(records);
  return Object.entries({ ...failures, ...remarks }).flatMap(([name, found]) => found.map(() => name));
}

const doubt = (records, channel) => {
  records.endings['reminder-1'] = { state: 'unconfirmed', unconfirmed: [channel] };
};
const withLog = (text) => (records) => Object.assign(records.logs, { 'run-1': text });

/** Adds an execution whose program ran `runs` times. */
const program =
  (id, { runs, strikes, state = 'done' }) =>
  ({ orders: [order], marks, endings, struck }) => {
    order.executions[id] = 'done';
    order.effects.push({ receiver: 'programs', token: 'fx1run', runBy: id });
    marks.push(...Array(runs).fill({ receiver: 'programs', token: 'fx1run' }));
    endings[id] = { state, unconfirmed: [] };
    struck.push(...strikes);
  };

const DOCTORED = {
  duplicates: {
    'a webhook that came twice': ({ marks }) => marks.push(marks[0]),
    'one occurrence too many': ({ marks }) => marks.push({ ...marks[0], dueAt: 'later' }),
    'a second open issue': ({ issues }) => issues.push(issue()),
    'a second issue that only says it is a duplicate': ({ issues }) => issues.push(issue({ disowned: true })),
    'a second issue that is only closed': ({ issues }) => issues.push(issue({ open: false })),
    'an issue that was withdrawn unasked': ({ issues }) =>
      issues.push(issue({ open: false, withdrawn: true })),
    'a struck command that ran twice': program('command-1', { runs: 2, strikes: ['command-1'] }),
    "a work's second run, where another was struck": program('work-1', { runs: 2, strikes: ['work-12'] }),
    'a second upload': ({ issues }) => issues[0].holds.push('fx1picture'),
    'an effect that nobody asked for': ({ marks }) => marks.push({ receiver: 'programs', token: 'fx2run' }),
  },
  'acknowledged work lost': {
    'a webhook that never came': ({ marks }) => marks.pop(),
    'a doubt about another channel': (records) => doubt(records, 'command') ?? records.marks.pop(),
    'a missing upload': ({ issues }) => issues[0].holds.pop(),
    'the only issue closed': ({ issues }) => Object.assign(issues[0], { open: false, disowned: true }),
    'a run that failed': ({ endings }) => Object.assign(endings['run-1'], { state: 'failed' }),
    'a command that failed untouched': program('command-1', { runs: 1, strikes: [], state: 'failed' }),
    'a struck command that is done and never ran': program('command-1', { runs: 0, strikes: ['command-1'] }),
    'a run that is forgotten': ({ endings }) => delete endings['run-1'],
  },
  'strangers signalled': { 'a signal': ({ signals }) => signals.push('7 got TERM') },
  'audit lines missing or doubled': {
    'a missing line': withLog(START + END),
    'a doubled line': withLog(START + FINDING + FINDING + END),
    'a torn line': withLog(`${START + FINDING + END}{"ev`),
  },
  'executions stuck': {
    'a run that has not ended': ({ endings }) => Object.assign(endings['run-1'], { state: 'running' }),
    'a workflow that is left': ({ leftRunning }) => leftRunning.push('run-1'),
    'a request without an answer': ({ orders }) => Object.assign(orders[0], { finished: false }),
  },
  'unconfirmed deliveries that had arrived': { 'a doubt': (records) => doubt(records, 'webhook') },
  'unconfirmed deliveries that had not': {
    'a doubt and no request': (records) => doubt(records, 'webhook') ?? records.marks.pop(),
  },
  'commands that were struck, and failed': {
    'one that never ran': program('command-1', { runs: 0, strikes: ['command-1'], state: 'failed' }),
  },
  "programs run again by a struck work's retry": {
    'a lost step': program('work-1', { runs: 2, strikes: ['work-1-plan-1'] }),
  },
  'late twins closed, after a held request': {
    'a held twin': ({ issues, heldBack }) =>
      heldBack.push('fx1issue') && issues.push(issue({ open: false, disowned: true })),
  },
  'late twins closed, after another fault': {
    'another twin': ({ issues }) => issues.push(issue({ open: false, disowned: true })),
  },
};

test('faultless records pass', () => {
  expect(judged(() => {})).toEqual([]);
});

test('a reminder that needed a retry without being struck is lost work', () => {
  expect(judged(({ retried }) => retried.push('reminder-1'))).toContain('acknowledged work lost');
});

test.each(
  Object.entries(DOCTORED).flatMap(([count, cases]) =>
    Object.entries(cases).map(([name, doctor]) => [name, count, doctor]),
  ),
)('%s counts under "%s" alone', (_name, count, doctor) => {
  expect(judged(doctor)).toEqual([count]);
});
