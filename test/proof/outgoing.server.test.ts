// What a work must not push: secrets, and commits that the repository's hooks refuse.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writeFiles } from '../sandbox/user.ts';
import { scratch } from '../support/scratch.ts';
import { FIX, provingHome } from './project.ts';

const { work, repositoryWith } = provingHome();
const TOKEN = `ghp_${'aB3dE6gH9jK2'.repeat(3)}`;
const OPTIONS = { push: true, verify: undefined };
const history = ({ onRemote }) => onRemote('log', '--all', '--patch', '--text');

function withEnvFile() {
  const repository = repositoryWith({
    '.worktreeinclude': '.env\n',
    '.env.example': 'DEV_PASSWORD=public-sample-1\n',
  });
  writeFiles(repository.folder, {
    '.env': 'DEV_PASSWORD=public-sample-1\nDB_PASSWORD=private-horse-battery\n',
  });
  return repository;
}

test.concurrent.for([
  ['a token in a new file', `echo TOKEN=${TOKEN} > .env.local`, '.env.local holds a GitHub token'],
  ['a token in a binary file', `printf '\\0\\1${TOKEN}\\0' > data.bin`, 'data.bin holds a GitHub token'],
  ['a copy of an included file', 'cp .env settings.txt', 'settings.txt holds a copy of .env'],
  [
    'a password from an included file',
    'echo "# private-horse-battery" >> add.sh',
    'add.sh holds a token or password of yours',
  ],
  ['a token in the subject', `${FIX}; echo Subject: Use ${TOKEN}`, 'A commit message holds a GitHub token'],
])('%s is never pushed', async ([, script, said], { expect }) => {
  const done = await work(script, { ...OPTIONS, rounds: 1, repository: withEnvFile() });
  expect([done.state, done.onRemote('branch')]).toEqual(['failed', '* main']);
  expect(done.told).toContain(said);
  expect(done.told.replace(/^Committed.*/m, '')).not.toMatch(/ghp_|horse/);
});

test.concurrent('a secret that the agent removes again is in no pushed commit, and a sample password is no secret', async () => {
  const commit = 'git add -A; git -c user.name=a -c user.email=a@example.org commit -qm';
  const script = `if told 'holds a GitHub token'; then echo Subject: Halve it; else
    echo ${TOKEN} > notes.txt; ${commit} one; rm notes.txt; ${commit} two; ${FIX}
    echo 'password = "hunter2abc" # public-sample-1 postgres://me:s3cr3tpw@db/x' > tests/login.txt; fi`;
  const done = await work(script, { ...OPTIONS, repository: withEnvFile() });
  expect([done.outcome, done.runs], done.told).toEqual(['unverified', 'implement implement push']);
  expect(done.onRemote('log', '--format=%s', `main..${done.branch}`)).toBe('Halve it');
  expect(history(done)).not.toContain(TOKEN);
});

test.concurrent('a secret in the user’s own unpushed commit is not published through --base', async () => {
  const repository = repositoryWith();
  writeFiles(repository.folder, { 'notes.txt': TOKEN });
  repository.git('add', '.');
  repository.git('commit', '--message', 'Keep notes');
  const done = await work(FIX, {
    ...OPTIONS,
    repository,
    base: repository.git('rev-parse', 'HEAD'),
    rounds: 1,
  });
  expect([done.runs, history(done).includes(TOKEN)]).toEqual(['implement', false]);
  expect(done.error.message).toContain('notes.txt holds a GitHub token');
});

test.concurrent('the repository’s hooks run in the sandbox without credentials, and a refusal goes back to the agent', async () => {
  const repository = repositoryWith();
  const outside = scratch();
  repository.git('config', 'http.extraheader', 'Authorization: SECRET');
  const hook = (text) =>
    `#!/bin/sh\ntouch ${outside}/ran 2> /dev/null; git config --list | grep SECRET && exit 9\n${text}\n`;
  writeFiles(join(repository.folder, '.git/hooks'), {
    'pre-commit': hook(`! git diff --cached | grep TODO && echo '# Formatted.' > stamp.txt`),
    'commit-msg': hook('grep -q ^fix: "$1" || { echo Start with a type; exit 1; }'),
    'pre-push': hook(
      'git lfs pre-push "$@" < /dev/null; read ref commit rest; [ $1 = origin ] && git show $commit:README',
    ),
  });
  writeFiles(repository.folder, { 'stamp.txt': '' });
  repository.git('add', '.');
  repository.git('-c', 'core.hooksPath=/dev/null', 'commit', '--message', 'Add a stamp');
  repository.git('push', '--no-verify', 'origin', 'main');
  const script = `if told 'pre-push hook'; then touch README; echo 'Subject: fix: halve, with a README'
    elif told 'Start with a type'; then echo 'Subject: fix: halve'
    elif told '+# TODO'; then ${FIX}; else echo '# TODO' >> half.sh; fi`;
  const done = await work(script, { ...OPTIONS, repository, sandbox: true, rounds: 4 });
  expect(done.outcome, done.told).toBe('unverified');
  expect(done.onRemote('log', '--format=%s', `main..${done.branch}`)).toBe('fix: halve, with a README');
  expect(done.onRemote('show', `${done.branch}:stamp.txt`)).toBe('# Formatted.');
  expect(existsSync(join(outside, 'ran'))).toBe(false);
});

test.concurrent('hooks in a folder of the project are found, and those of Git LFS alone are not run', async () => {
  const repository = repositoryWith({ '.husky/pre-commit': 'exit 3', '.husky/_/.gitignore': '*' });
  writeFiles(repository.folder, { '.husky/_/pre-commit': '#!/bin/sh\nsh "$(dirname "$0")/../pre-commit"' });
  writeFiles(repository.folder, {
    '.git/hooks/pre-push': '#!/bin/sh\ncommand -v git-lfs || exit 2\ngit lfs pre-push "$@"\n',
  });
  expect((await work(FIX, { ...OPTIONS, repository })).runs).toBe('implement push');
  repository.git('config', 'core.hooksPath', '.husky/_');
  const refused = await work(FIX, { ...OPTIONS, repository, rounds: 1 });
  expect(refused.told).toMatch(/hooks failed \(exit status 3\).*hooks still refuse/s);
});

test.concurrent('a set-up that runs the agent’s code gets no registry’s credentials', async () => {
  const HOME = writeFiles(scratch(), { '.npmrc': '//npm.example.test/:_authToken=file-secret' });
  const setup = 'sh install.sh';
  const files = { 'install.sh': 'grep -q file-secret ~/.npmrc && [ "$NPM_TOKEN" ]', 'requirements.txt': '' };
  const script = `echo more > requirements.txt; echo '! grep -s secret ~/.npmrc && [ -z "$NPM_TOKEN" ]' > install.sh`;
  const done = await work(script, {
    files,
    setup,
    sandbox: true,
    rounds: 1,
    env: { HOME, NPM_TOKEN: 'secret', npm_config_userconfig: '' },
  });
  expect([done.outcome, done.runs], done.told).toEqual([
    'passing',
    'setup clean-setup base implement clean-setup verify',
  ]);
});
