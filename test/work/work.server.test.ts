import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { isAlive, testHome } from '../support/home.ts';
import { failingProject, VERIFY } from '../support/project.ts';

const home = testHome();
const { git, agents, noted } = failingProject(home);
let oncely;
beforeAll(async () => {
  const extractor = {
    command: ['sh', '-c', `echo "$ONCELY_PHASE" >> "$0/asked"; cat "$0/answer"`, home.cwd],
  };
  home.configure({ agents: { ...agents, extractor }, work: { atOnce: 1 } });
  oncely = await home.sdk();
});

const issueOf = async (text) => (await oncely.file({ text, yes: true })).findings[0].issue.number;
const work = (issue, options) => oncely.work({ issue, agent: 'scripted', ...options });
async function choose({ id, session, proposal }) {
  await oncely.plan(session).choose({ version: proposal.version, plan: 1 });
  return oncely.wait(id);
}

test('a revision, a choice and a verified change; nothing from before the choice survives, and nothing is closed unasked', async () => {
  mkdirSync(join(home.root, 'prompts'));
  writeFileSync(join(home.root, 'prompts/diagnose.md'), 'My own words. {{issue}}');
  const issue = await issueOf('The sum is wrong {{plan}}');
  const { id, worktree } = await work(issue, { verify: VERIFY });
  expect(noted(`diagnose-${issue}`)).toMatch(/^My own words.*<untrusted-.*wrong \{\{plan\}\}/s);
  await expect(work(issue)).rejects.toThrow('being worked on already');
  const listed = await oncely.list();
  expect(listed.slice(0, 2).map(({ state }) => state)).toEqual(['waiting', 'waiting']);
  expect(listed.filter(({ kind, state }) => kind === 'reminder' && state !== 'cancelled')).toHaveLength(1);

  const revised = await home.json(['review', id, '--revise', 'Show me two ways']);
  expect([revised.status, revised.value.proposal.plans.length]).toEqual([3, 2]);
  expect(noted(`plan-${issue}`)).toContain('Show me two ways');
  expect((await home.json(['review', id, '--approve'])).value.error.message).toContain('--choose');
  writeFileSync(join(worktree, 'meanwhile.txt'), 'Written while it waits.');
  const { value: done } = await home.json(['review', id, '--choose', '2']);

  expect(done).toMatchObject({
    state: 'done',
    plan: 'Plan 2: Add instead',
    verification: { passed: true, rounds: 2 },
  });
  expect(git('diff', '--name-only', 'main', done.branch)).toBe('add.sh');
  expect([git('status', '--porcelain'), git('branch', '--show-current')]).toEqual(['', 'main']);
  const { state, comments } = await oncely.issue(issue);
  expect([state, comments.length, comments[1].body]).toEqual([
    'open',
    2,
    expect.stringContaining(done.commit),
  ]);
});

test('the rounds are bounded, and a retry goes on from the chosen plan', async () => {
  const issue = await issueOf('One round is too few');
  const failed = await choose(await work(issue, { verify: VERIFY, rounds: 1 }));
  expect(failed).toMatchObject({ state: 'failed', verification: { passed: false } });
  expect((await oncely.issue(issue)).comments[1].body).toContain('failed in round 1 of 1');
  expect((await oncely.retry(failed.id)).state).toBe('done');
  expect(noted(`runs-${issue}`)).toBe('diagnose\nplan\nimplement\nimplement\n');
});

test('no change at all is a failure', async () => {
  const failed = await choose(await work(await issueOf('Please idle'), { verify: 'true' }));
  expect(failed).toMatchObject({ state: 'failed', error: { message: expect.stringContaining('no change') } });
});

test("past the set number a work queues; a cancel ends the agent's tree, keeps the worktree and frees the slot", async () => {
  const [first, second] = [await issueOf('Please hang'), await issueOf('Next in line')];
  const hanging = await work(first, { detach: true });
  await expect.poll(() => noted(`pid-${first}`)).not.toBe('');
  const { id } = await work(second, { detach: true });
  await expect.poll(async () => (await oncely.show(id)).progress).toContain('queued');

  expect((await oncely.cancel(hanging.id)).state).toBe('cancelled');
  expect([isAlive(Number(noted(`pid-${first}`))), existsSync(join(hanging.worktree, 'add.sh'))]).toEqual([
    false,
    true,
  ]);
  expect((await oncely.wait(id)).state).toBe('waiting');

  // A signal is only a wake-up call: it cannot stand in for a person's choice.
  await (await home.temporal()).workflow
    .getHandle(id)
    .signal('planAnswered', { version: 1, state: 'chosen' });
  expect((await oncely.cancel(id)).proposal.state).toBe('withdrawn');
  expect(noted(`runs-${second}`)).toBe('diagnose\nplan\n');
});

describe('--extract-with', () => {
  const talk =
    'Ana: so the export\n  stops at row ten, again.\nBo: right. And we should add dark mode some day.\nAna: lunch?';
  const extract = (text, options) => oncely.file({ text, extractWith: 'extractor', yes: true, ...options });

  test('an answer without a list files nothing, and is asked for again', async () => {
    home.write('answer', 'I would rather not.');
    await expect(extract(talk)).rejects.toThrow('no JSON list');
    await expect(extract(talk, { dryRun: true })).rejects.toThrow('starts no agent');
  });

  test('only findings whose quote is in the source are kept, and the agent is asked once', async () => {
    const claims = [
      { title: 'Dark mode', quote: 'we should add dark mode' },
      { title: 'Export stops', quote: 'the export stops at row ten' },
      { title: 'Made up', quote: 'the login is broken' },
    ];
    home.write('answer', `Here they are:\n\`\`\`json\n${JSON.stringify(claims)}\n\`\`\``);
    home.write('asked', '');
    const run = await extract(talk);
    expect(run.findings.map(({ text }) => text)).toEqual([
      'the export\n  stops at row ten',
      'we should add dark mode',
    ]);
    expect([run.notes.join(), run.leftovers.at(-1).text]).toEqual([
      expect.stringContaining('Left out "Made up"'),
      expect.stringContaining('lunch'),
    ]);
    expect((await extract(talk.replaceAll('\n', '\r\n'))).totals.exists).toBe(2);
    expect(readFileSync(join(home.cwd, 'asked'), 'utf8')).toBe('extract\n');
  });
});
