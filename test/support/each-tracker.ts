import { describe, inject } from 'vitest';
import { filerOn } from './filer.ts';
import { findGitea } from './gitea.ts';
import { startGitHub } from './github-stand-in.ts';
import { freshStore } from './store.ts';
import { sharedGitea, useHost } from './trackers.ts';

const gitea = inject('gitea') && (await findGitea());

/**
 * Declares the same tests for the local tracker, a real Gitea and the GitHub stand-in. `tests` gets a function that
 * makes an empty tracker, with a filer on it and a `person` who works on it too. A hosted one also has `newHome`.
 * The repeat on Gitea is slow, so it is part of `npm run test:crash`.
 */
export function onEachTracker(tests) {
  describe('local', () => tests(localTracker, false));
  describe.skipIf(!gitea)('Gitea', { tags: 'crash' }, () => tests(hostedTracker(useHost(sharedGitea)), true));
  describe('GitHub', () => tests(hostedTracker(useHost(startGitHub)), true));
}

async function localTracker() {
  const filer = filerOn(await freshStore(), 'local:shop');
  const person = {
    create: (title, body) => filer.file({ text: `# ${title}\n\n${body}`, one: true }),
    close: (number, reason) => filer.change(number, { state: 'closed', reason }),
    reopen: (number) => filer.change(number, { state: 'open' }),
    comment: (number, comment) => filer.change(number, { comment }),
    async relabel(number, label) {
      await filer.change(number, { removeLabels: [label] });
      await filer.change(number, { addLabels: [label] });
    },
  };
  return { ...filer, person, another: async () => 'local:docs' };
}

export const hostedTracker = (newRepository) => async () => {
  const repository = await newRepository();
  const { host, path, target, as } = repository;
  const newHome = async (login = 'owner') =>
    filerOn((await repository.home(login)).store, target, host.tokens[login]);
  const edit = (number, fields) => as('teammate', 'PATCH', `/issues/${number}`, fields);
  const person = {
    edit,
    create: (title, body) => as('teammate', 'POST', '/issues', { title, body }),
    async close(number, reason) {
      if (target.startsWith('github')) return edit(number, { state: 'closed', state_reason: reason });
      if (reason) {
        const { id } = await as('teammate', 'POST', '/labels', { name: "Won't Fix", color: '#ffffff' });
        await as('teammate', 'POST', `/issues/${number}/labels`, { labels: [id] });
      }
      return edit(number, { state: 'closed' });
    },
    reopen: (number) => edit(number, { state: 'open' }),
    comment: (number, body) => as('teammate', 'POST', `/issues/${number}/comments`, { body }),
    /** Removes the label and adds it again. */
    async relabel(number, label) {
      const { labels } = await as('teammate', 'GET', `/issues/${number}`);
      const { id, name } = labels.find((one) => one.name.toLowerCase() === label);
      const handle = target.startsWith('github') ? name : id;
      await as('teammate', 'DELETE', `/issues/${number}/labels/${handle}`);
      await as('teammate', 'POST', `/issues/${number}/labels`, { labels: [handle] });
    },
  };
  const another = async () => target.replace(path, await host.newRepository());
  return { ...repository, ...(await newHome()), newHome, person, another };
};
