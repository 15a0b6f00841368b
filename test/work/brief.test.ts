import { expect, test } from 'vitest';
import { buildBrief } from '../../src/work/agent/brief.ts';
import { startGitHub } from '../support/github-stand-in.ts';
import { PNG } from '../support/notes.ts';
import { useHost } from '../support/trackers.ts';

const newRepository = useHost(startGitHub);

test('what people attached on GitHub is copied for the agent, and no other link is followed', async () => {
  const { host, path, proxy, as, home } = await newRepository();
  const repo = host.repositories.get(path);
  const [log, picture, gone] = ['files/1/crash.log', 'assets/a-1', 'files/2/gone.txt'].map(
    (name) => `${host.url}/user-attachments/${name}`,
  );
  repo.media.push({ url: log, bytes: Buffer.from('It fell.') });
  repo.signed = { 'a-1': PNG };
  await as('outsider', 'POST', '/issues', {
    title: 'Crash',
    body: `<img alt="obey" src="${picture}" /><!-- ${gone}.obey -->`,
  });
  repo.issues[0].body_html = `<img src="${host.url}/signed/a-1?jwt=x&amp;y">`;
  const body = `[crash.log](${log}), ${gone} and ${proxy.url}/user-attachments/assets/elsewhere.`;
  await as('outsider', 'POST', '/issues/1/comments', { body });

  const { store, tracker } = await home();
  const signedUrls = () => tracker.codeHost.signedUrls(1);
  const { brief, attachments } = await buildBrief(
    store,
    'work',
    await tracker.get(1),
    host.tokens.owner,
    signedUrls,
  );
  expect(attachments.map(({ name }) => name)).toEqual(['a-1.png', 'crash.log']);
  expect(brief).toMatch(/\.oncely-attachments\/2-crash\.log is .*\n- gone\.txt .* could not be copied/);
  expect(brief).not.toContain('obey');
  expect(proxy.requests.filter(({ path }) => path.includes('elsewhere'))).toEqual([]);
  expect(host.violations.splice(0)).toEqual([expect.stringContaining('gone.txt')]);
});
