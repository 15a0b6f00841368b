/** Text from a plain Temporal client, which has no access to the home. */
import { expect, onTestFinished, test } from 'vitest';
import { homeAt } from '../../src/home/home.ts';
import { openStore } from '../../src/store/store.ts';
import { readWork } from '../../src/work/record.ts';
import { testHome } from '../support/home.ts';
import { failingProject } from '../support/project.ts';
import { mcpClient } from './mcp-client.ts';

const home = testHome();
const oncely = await home.sdk();
const client = await home.temporal();

const marked = (text) => new RegExp(`<(untrusted-\\w+)>\\n${text}\\n</\\1>`);
const send = async (session, update, input) =>
  client.workflow
    .getHandle((await oncely.plan(session).status()).id)
    .executeUpdate(update, { args: [input] });

/** What the hook adds to prompts, until it has said `last`. */
async function told(session_id, last) {
  const input = JSON.stringify({ hook_event_name: 'UserPromptSubmit', session_id, prompt: 'Go on' });
  let all = '';
  async function prompt() {
    const { stdout } = await home.run(['hook'], { input });
    all += stdout && JSON.parse(stdout).hookSpecificOutput.additionalContext;
    return all;
  }
  await expect.poll(prompt).toContain(last);
  return all;
}

test('a plan, a comment and a reminder of its own reach the agent marked, and with no order to obey', async () => {
  await oncely.plan('a').on();
  await send('a', 'propose', { plans: ['Their plan'] });
  await send('a', 'choose', { version: 1, plan: 1, comment: 'Their comment' });
  const args = [{ text: 'Their reminder', in: '0s', session: 'a' }];
  await client.workflow.execute('reminder', { workflowId: 'theirs', taskQueue: client.taskQueue, args });

  const context = await told('a', 'Their reminder');
  for (const text of ['Their plan', 'Their comment', 'Their reminder']) expect(context).toMatch(marked(text));
  expect(context).not.toContain('Carry it out');
  expect((await home.run(['inbox', '--session', 'a'])).stdout).toMatch(/untrusted/);

  const mcp = await mcpClient(home);
  onTestFinished(mcp.close);
  const { chosen, comment } = await mcp.call('read_choice', { session: 'a' });
  expect(chosen.text).toMatch(marked('Their plan'));
  expect(comment).toMatch(marked('Their comment'));
});

test("the home's own text is not marked, whoever chooses it, nor is a proposal's reminder", async () => {
  const plan = oncely.plan('b');
  await plan.propose({ plans: ['First try'] });
  await plan.revise({ comment: 'Our comment' });
  const revision = await told('b', 'Our comment');
  await plan.propose({ plans: ['Our plan'], remindIn: '1s' });
  const reminder = await told('b', 'waits for your choice');
  await send('b', 'choose', { version: 2, plan: 1 });
  const choice = await told('b', 'Carry it out:\n\nOur plan');
  expect(revision + reminder + choice).not.toContain('untrusted');
});

test("a work's agent gets such a comment as data, and its own plan as a plan", {
  tags: 'crash',
}, async () => {
  home.configure({ agents: failingProject(home).agents });
  await oncely.file({ text: '2 + 3 is not 5', yes: true });
  const { id, session, proposal } = await oncely.work({ issue: 1, agent: 'scripted' });
  expect(proposal.plans[0].untrusted).toBeUndefined();
  await send(session, 'choose', { version: 1, plan: 1, comment: 'Their comment' });
  expect(await oncely.wait(id)).toMatchObject({ state: 'done' });
  const store = await openStore(homeAt(home.root));
  onTestFinished(() => store.close());
  const { details } = await readWork(store, id);
  expect(details.planText).toMatch(marked('Their comment'));
});
