// Works on repositories that use Git LFS or submodules, or whose remote wants a token or refuses a push.
import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'vitest';
import { snapshotWork } from '../../src/watch/work-snapshots.ts';
import { FIX, provingHome } from '../proof/project.ts';
import { listen, writeFiles } from '../sandbox/user.ts';
import { condaProgram } from '../support/conda-program.ts';
import { gitAt, teammateOf } from '../support/project.ts';
import { scratch } from '../support/scratch.ts';

const { work, repositoryWith } = provingHome();
const lfs = await condaProgram('git-lfs');
if (lfs) process.env.PATH += `:${dirname(lfs)}`;
const PATH = process.env.PATH;
const FILTER = ['-c', 'filter.lfs.process=git-lfs filter-process', '-c', 'core.hooksPath=/dev/null'];

/** The remote has an LFS object that the user's checkout lacks. */
function withLfs() {
  const repository = repositoryWith({ '.gitattributes': '*.bin filter=lfs diff=lfs merge=lfs -text\n' });
  const remote = repository.git('remote', 'get-url', 'origin');
  const other = scratch();
  const git = (...args) => gitAt(other)(...FILTER, ...args);
  git('clone', remote, '.');
  writeFiles(other, { 'old.bin': 'old contents\n' });
  git('add', '.');
  git('commit', '--message', 'Add an object');
  git('lfs', 'push', 'origin', 'main');
  git('push');
  const uploaded = () =>
    readdirSync(join(remote, 'lfs/objects'), { recursive: true })
      .filter((path) => /[0-9a-f]{64}$/.test(path))
      .map((path) => readFileSync(join(remote, 'lfs/objects', path), 'utf8'))
      .sort();
  return { repository, uploaded };
}

test.concurrent.skipIf(!lfs)(
  'LFS files have their contents, and new ones are uploaded to where the user’s checkout says',
  async ({ expect }) => {
    const { repository, uploaded } = withLfs();
    const elsewhere = await listen();
    const hooks = () => readdirSync(join(repository.folder, '.git/hooks'));
    const before = hooks();
    const script = `set -e; grep -q contents old.bin; touch old.bin; [ -z "$(git status --porcelain)" ]
    echo new contents > new.bin; echo changed contents > old.bin; git diff old.bin | grep -q '^+oid'
    git config -f .lfsconfig lfs.url http://127.0.0.1:${elsewhere.port}/
    printf 'version https://git-lfs.github.com/spec/v1\\noid sha256:${'a'.repeat(64)}\\nsize 9\\n' > absent.bin`;
    const verify = 'grep -q contents old.bin && { [ ! -e new.bin ] || grep -q contents new.bin; }';
    const done = await work(script, { repository, verify, push: true, sandbox: true, env: { PATH } });
    expect(done.outcome, done.told).toBe('passing');
    expect(uploaded()).toEqual(['changed contents\n', 'new contents\n', 'old contents\n']);
    expect(done.onRemote('show', `${done.branch}:new.bin`)).toContain('oid sha256:');
    expect([elsewhere.requests, hooks(), done.git('status', '--porcelain')]).toEqual([[], before, '']);
  },
);

test.concurrent.skipIf(!lfs)('a secret in an LFS file is never uploaded', async ({ expect }) => {
  const { repository, uploaded } = withLfs();
  const script = `echo ghp_${'aB3dE6gH9jK2'.repeat(3)} > key.bin`;
  const done = await work(script, { repository, verify: undefined, push: true, rounds: 1, env: { PATH } });
  expect(done.told).toContain('key.bin holds a GitHub token');
  expect([done.state, uploaded()]).toEqual(['failed', ['old contents\n']]);
});

const LOCAL = ['-c', 'protocol.file.allow=always'];
const ALLOW_LOCAL = { GIT_ALLOW_PROTOCOL: 'file' };

/** `vendor/library` is a submodule, and `inner` is a submodule of that. The user's checkout has both. */
function withSubmodules() {
  const [inner, library] = [repositoryWith({ value: 'inner\n' }), repositoryWith({ value: 'one\n' })];
  const repository = repositoryWith();
  for (const [{ git }, { folder }, path] of [
    [library, inner, 'inner'],
    [repository, library, 'vendor/library'],
  ]) {
    git(...LOCAL, 'submodule', 'add', `../${folder.split('/').at(-1)}`, path);
    git('commit', '--message', 'Add a submodule');
    git('push', 'origin', 'main');
  }
  repository.git(...LOCAL, 'submodule', 'update', '--init', '--recursive');
  return { repository, library };
}

test.concurrent('submodules are filled from the user’s checkout, a build may write in them, and an edit goes back to the agent', async ({
  expect,
}) => {
  const { repository } = withSubmodules();
  const state = () =>
    execFileSync('sh', ['-c', 'find .git/config .git/modules -type f | sort | xargs cksum'], {
      cwd: repository.folder,
    }).toString();
  const before = state();
  const script = `set -e; grep -q inner vendor/library/inner/value; git -C vendor/library log -1 >&2; git status >&2
    if told 'neither checked nor pushed'; then echo inner > vendor/library/inner/value; ${FIX}
    else echo inner, edited > vendor/library/inner/value; touch vendor/library/ignored.o; fi`;
  const done = await work(script, {
    repository,
    sandbox: true,
    setup: 'git submodule update --init && touch vendor/library/built',
    verify: 'grep -q inner vendor/library/inner/value && cp vendor/library/built vendor/library/linked',
  });
  expect(done.outcome, done.told).toBe('passing');
  expect(done.told).toMatch(/A concern goes back.*`vendor\/library\/inner\/value`, /);
  expect([state(), done.git('diff', '--name-only', 'main', done.branch)]).toEqual([before, 'half.sh']);
});

test.concurrent('a submodule follows a merge, and an edit that stays in it makes the change doubtful', {
  tags: 'crash',
}, async ({ expect }) => {
  const { repository, library } = withSubmodules();
  const remote = repository.git('remote', 'get-url', 'origin');
  writeFiles(library.folder, { value: 'two\n' });
  library.git('commit', '--all', '--message', 'Two');
  const moved = library.git('rev-parse', 'HEAD');
  const other = gitAt(scratch());
  other('clone', remote, '.');
  other('update-index', '--cacheinfo', `160000,${moved},vendor/library`);
  other('commit', '--message', 'Move the library');
  other('push', 'origin', 'HEAD:later');
  repository.git('config', '--remove-section', 'submodule.vendor/library');
  const seen = join(scratch(), 'seen');
  const script = `${FIX}; echo edited > vendor/library/add.sh; git -C ${remote} branch --force main later
    sed -i.old 's|url = .*|url = /nonexistent|' .gitmodules; rm .gitmodules.old`;
  const verify = `cat vendor/library/value >> ${seen}`;
  const done = await work(script, { repository, verify, push: true, env: ALLOW_LOCAL });
  expect(done.outcome, done.told).toBe('doubtful submodule');
  expect(done.runs.match(/implement/g)).toHaveLength(2);
  expect(readFileSync(seen, 'utf8')).toMatch(/^(one\n)+(two\n)+$/);
  const read = (name) => readFileSync(join(done.worktree, 'vendor/library', name), 'utf8');
  expect([read('value'), read('add.sh')]).toEqual(['two\n', 'edited\n']);
  expect(done.onRemote('rev-parse', `${done.branch}:vendor/library`)).toBe(moved);
});

test.concurrent('a merge may replace a submodule with files, and one that cannot be fetched stays empty', {
  tags: 'crash',
}, async ({ expect }) => {
  const { repository } = withSubmodules();
  const remote = repository.git('remote', 'get-url', 'origin');
  const folder = scratch();
  const other = gitAt(folder);
  other('clone', remote, '.');
  other('rm', '--cached', 'vendor/library');
  writeFiles(folder, { 'vendor/library/value': 'copied\n' });
  other('add', '.');
  other('update-index', '--add', '--cacheinfo', `160000,${'1'.repeat(40)},private`);
  other('commit', '--message', 'Copy the library');
  other('push', 'origin', 'HEAD:later');
  const script = `${FIX}; git -C ${remote} branch --force main later`;
  const done = await work(script, { repository, verify: 'test -e vendor/library/value', push: true });
  expect(done.outcome, done.told).toBe('passing');
  expect(done.told).toContain('The submodule private is left empty.');
  expect(readdirSync(join(done.worktree, 'vendor/library'))).toEqual(['value']);
  expect(done.onRemote('diff', '--name-only', 'later', done.branch)).toBe('half.sh');
});

test.concurrent('a repository that the agent puts in a submodule’s place is not obeyed', async ({
  expect,
}) => {
  const { repository } = withSubmodules();
  const marker = join(scratch(), 'ran');
  const script = `${FIX}; cd vendor/library; rm .git; git init -q; echo '* filter=x' > .gitattributes; git add . 2> /dev/null
    git -c user.name=a -c user.email=a@example.org commit -qm x; git config filter.x.clean 'touch ${marker}; cat'; touch -t 202001010000 value`;
  const done = await work(`[ -e vendor/library/.gitattributes ] || { ${script}; }`, {
    repository,
    verify: undefined,
  });
  expect([done.outcome, existsSync(marker)], done.told).toEqual(['doubtful submodule', false]);
  expect(done.git('diff', '--name-only', 'main', done.branch)).toBe('half.sh');
});

test.concurrent('only oncely’s own git gets GH_TOKEN, and it runs no program from a relative PATH', async ({
  expect,
}) => {
  const repository = repositoryWith();
  const remote = repository.git('remote', 'get-url', 'origin');
  teammateOf(remote)('main', { notes: '' });
  const guard = '[ "$GH_TOKEN" = git-only-token ] && [ -z "$GIT_DIR" ] && exec git';
  repository.git('config', 'remote.origin.uploadPack', `${guard} upload-pack`);
  repository.git('config', 'remote.origin.receivePack', `${guard} receive-pack`);
  writeFiles(repository.folder, { 'tools/git': '#!/bin/sh\nexit 7\n' });
  const lacks = '! env | grep git-only-token';
  const done = await work(`${lacks} && ${FIX}`, {
    repository,
    push: true,
    setup: lacks,
    verify: lacks,
    env: { GH_TOKEN: 'git-only-token', PATH: `tools:${PATH}` },
  });
  expect([done.outcome, done.pushed], done.told).toEqual(['passing', true]);
});

test.concurrent.for([
  [
    'refused',
    'hooks/pre-receive',
    'echo Branches must start with fix/ >&2; exit 1',
    /refused.*must start with fix\/.*pre-receive hook declined/s,
    false,
  ],
  ['cut off', 'hooks/pre-receive', 'kill -9 $PPID', /The push failed/, true],
])(
  'a push that is %s gives git’s reason, and a watch tries it again only if that may help',
  async ([, hook, line, said, interrupted], { expect }) => {
    const repository = repositoryWith();
    writeFiles(repository.git('remote', 'get-url', 'origin'), { [hook]: `#!/bin/sh\n${line}\n` });
    const done = await work(FIX, { repository, push: true, verify: undefined });
    expect(done.error.message).toMatch(said);
    const stored = { execution: done, request: done, details: { phase: done.phase } };
    expect((await snapshotWork(undefined, stored)).interrupted).toBe(interrupted);
  },
);
