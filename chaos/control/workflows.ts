/** What oncely's workflows do, with ordinary retries and no ledger. */
import {
  condition,
  defineSignal,
  defineUpdate,
  proxyActivities,
  setHandler,
  sleep,
} from '@temporalio/workflow';
import { REPEATABLE } from '../../src/workflows/options.ts';
import type { Filing, Reminding, Running, Step, Syncing, Working } from '../verbs.ts';
import type { Activities } from './activities.ts';

const act = proxyActivities<Activities>(REPEATABLE);

async function approval(): Promise<void> {
  await new Promise<void>((resolve) => setHandler(defineSignal('approve'), resolve));
}

export async function issueRun({ id, findings, to, review }: Filing): Promise<number | undefined> {
  await act.log(id, { event: 'start' });
  if (review) await approval();
  const issues: number[] = [];
  for (const { title, picture } of findings) {
    const issue = await act.createIssue(to, title);
    if (picture) await act.attach(to, issue, picture);
    await act.log(id, { event: 'finding', title, issue });
    issues.push(issue);
  }
  await act.log(id, { event: 'end' });
  return issues[0];
}

export async function sync({ id, to, issue, title, set, titles }: Syncing): Promise<void> {
  const isBack = titles.includes(title);
  await act.log(id, { event: 'start' });
  await act.comment(to, issue, isBack ? title : set);
  await act.change(to, issue, { state: isBack ? 'open' : 'closed' });
  for (const logged of new Set([...titles, title])) await act.log(id, { event: 'finding', title: logged });
  await act.log(id, { event: 'end' });
}

export async function undo({ id, to, issue, title }: Step): Promise<void> {
  await act.log(id, { event: 'start' });
  await act.change(to, issue, { state: 'closed', body: 'withdrawn' });
  await act.log(id, { event: 'finding', title });
  await act.log(id, { event: 'end' });
}

export async function reminder({ id, text, inMs, count, session, webhook, run }: Reminding): Promise<void> {
  for (let index = 0; index < count; index++) {
    await sleep(index > 0 ? 1000 : inMs);
    const message = { key: `${id}/${index}`, text, dueAt: new Date().toISOString() };
    await Promise.all([
      act.putInInbox(session, message),
      webhook && act.post(webhook, message),
      run && act.run(run),
    ]);
  }
}

export async function plan(session: string): Promise<void> {
  let [active, selected] = [false, false];
  setHandler(defineUpdate<void, [boolean]>('select'), (on) => {
    selected = on;
  });
  setHandler(defineUpdate<string>('step'), async () => {
    const notice = active === selected ? '' : `Plan mode is ${selected ? 'on' : 'off'}`;
    active = selected;
    return [notice, ...(await act.takeFromInbox(session))].join('\n');
  });
  await condition(() => false);
}

export async function command({ command, timeoutMs }: Running): Promise<void> {
  await act.run(command, { timeoutMs });
}

export const webFetch = ({ url }: { url: string }): Promise<string> => act.get(url);

export async function work({ id, issue, title, to, agent, verify }: Working): Promise<void> {
  const cwd = await act.checkOut(id);
  const ask = (phase: string): Promise<string> =>
    act.run(agent, { cwd, env: { ONCELY_WORK: id, ONCELY_PHASE: phase } });
  await act.comment(to, issue, await ask('diagnose'));
  await ask('plan');
  await approval();
  const summary = await ask('implement');
  await act.commit(cwd, title);
  await act.run(['sh', '-c', verify], { cwd });
  await act.comment(to, issue, summary);
  await act.change(to, issue, { state: 'closed' });
}
