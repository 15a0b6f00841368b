import { expect, test } from 'vitest';
import { startGitHub } from '../support/github-stand-in.ts';
import { testHome } from '../support/home.ts';
import { failingProject } from '../support/project.ts';
import { useHost } from '../support/trackers.ts';

const newRepository = useHost(startGitHub);

test('a work whose token expired while it waited goes on with the token of whoever answers', async () => {
  const { host, proxy, target, settings, as } = await newRepository();
  const home = testHome();
  home.configure({ ...settings(), agents: failingProject(home).agents });
  await as('owner', 'POST', '/issues', { title: '2 + 3 is not 5' });
  const run = (args, login) => home.json(args, { env: { GH_TOKEN: host.tokens[login] } });
  const { value: waiting } = await run(['work', '1', '--agent', 'scripted', '--to', target], 'owner');
  expect(waiting.state).toBe('waiting');

  proxy.fault = ({ headers }) => (headers.authorization.includes('owner') ? { status: 401 } : undefined);
  expect((await run(['review', waiting.id, '--approve'], 'teammate')).value).toMatchObject({ state: 'done' });
  expect((await as('owner', 'GET', '/issues/1/comments')).at(-1).user.login).toBe('teammate');
});
