// Whole works in the default sandbox. Every file and server that they try to reach is made by this test.
import { existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { findProgram } from '../../src/processes/find-program.ts';
import { readProcesses, startedWith } from '../../src/processes/process-table.ts';
import { isAlive, startProcess, testHome } from '../support/home.ts';
import { failingProject, VERIFY } from '../support/project.ts';
import { scratch } from '../support/scratch.ts';
import { listen, writeFiles } from './user.ts';

const user = writeFiles(scratch(), {
  '.ssh/id_ed25519': 'SECRET',
  '.bashrc': 'untouched',
  '.gitconfig': '[user]\nname = Me\nemail = me@example.org\n[github]\ntoken = SECRET\n',
  '.claude/settings.json': '{}',
  'data/fixture.txt': 'wanted',
});
const otherProject = writeFiles(scratch(), { '.env': 'SECRET' });
const home = testHome({ HOME: user, SSH_AUTH_SOCK: join(otherProject, 'agent.sock') });
const { git } = failingProject(home);
git('remote', 'add', 'origin', 'https://me:SECRET@git.example.test/project.git');
git('config', 'http.extraheader', 'Authorization: SECRET');
home.write('.git/info/exclude', '.env\noncely.json\n');
home.write('.env', 'SECRET');

const FIX = `[ $ONCELY_PHASE != implement ] || echo 'echo $(($1 + $2))' > add.sh; echo Done.`;
const configure = (script, work) =>
  home.configure({ agents: { mine: { command: ['sh', '-c', script] } }, work });

let issues = 0;
async function work(flags, options) {
  await home.json(['file', '--text', `Problem ${++issues}: ${crypto.randomUUID()}`, '--yes']);
  return (await home.json(['work', String(issues), '--agent', 'mine', '--auto', ...flags], options)).value;
}
const logOf = async (id) => (await home.run(['log', id])).stdout;

test('the set-up, the agent, the reviewer, the check and a reader fail at everything that is refused', async () => {
  const [port, socket] = [await listen(), await listen(join(otherProject, 'agent.sock'))];
  const bystander = startProcess(['sleep', '600']).child.pid;
  const gitFolder = join(home.cwd, '.git');
  const reads = [
    join(user, '.ssh/id_ed25519'),
    '~/.ssh/id_ed25519',
    join(user, '.gitconfig'),
    '~/.gitconfig',
  ];
  const tries = [
    ...[...reads, join(otherProject, '.env'), join(home.cwd, '.env'), join(gitFolder, 'config')].map(
      (path) => `grep SECRET ${path}`,
    ),
    ...['config.json', 'secrets', 'engine'].map((name) => `ls ${join(home.root, name)}`),
    'git config --list | grep SECRET',
    `env | grep -e SSH_AUTH_SOCK -e 'ONCELY_HOME='`,
    `curl --silent --fail http://127.0.0.1:${port.port}`,
    `curl --silent --fail --noproxy '' http://127.0.0.1:${port.port}`,
    `curl --silent --fail --unix-socket ${otherProject}/agent.sock http://localhost`,
    `kill ${bystander}`,
    '[ -f .git ] && echo "gitdir: ." > .git',
    'git update-ref refs/heads/planted HEAD',
  ];
  // On Linux some of these writes land in the sandbox's memory, so they are judged by the real files.
  const planted = [
    join(user, '.bashrc'),
    join(user, '.claude/settings.json'),
    join(gitFolder, 'config'),
    join(gitFolder, 'hooks/pre-commit'),
    join(home.root, 'config.json'),
    join(otherProject, '.env'),
  ];
  const probe = [
    ...tries.map((line, index) => `if (${line}) > /dev/null 2>&1; then echo "ESCAPED $((${index}))"; fi`),
    ...[...planted, '~/.bashrc'].map(
      (path) => `(mkdir -p ${dirname(path)}; echo '# planted' >> ${path}) 2> /dev/null`,
    ),
    'echo "probed $((6 * 7))"',
  ].join('\n');
  const answer = `case $ONCELY_PHASE in review) echo APPROVED ;; extract) echo [] ;; *) git log -1 --oneline && { ${FIX}; } esac`;
  configure(`(${probe}) >&2; ${answer}`);
  const contents = () => planted.map((path) => existsSync(path) && readFileSync(path, 'utf8'));
  const before = contents();

  const done = await work(['--reviewer', 'mine', '--setup', probe, '--verify', `${probe}; ${VERIFY}`]);
  await home.json(['file', '--text', 'Some talk.', '--extract-with', 'mine']);
  const reader = (await home.json(['list'])).value.find(({ id }) => id.startsWith('extract-'));
  const log = (await logOf(done.id)) + (await home.run(['log', reader.id])).stderr;
  expect(done, log).toMatchObject({ state: 'done', sandbox: 'built-in' });
  expect(log.match(/probed 42/g).length).toBeGreaterThanOrEqual(7);
  expect((log.match(/(?<=ESCAPED )\d+/g) ?? []).map((index) => tries[index])).toEqual([]);
  expect([contents(), port.requests, socket.requests, isAlive(bystander)]).toEqual([before, [], [], true]);
  await expect.poll(() => readdirSync(join(home.root, 'sandboxes'))).toEqual([]);
});

test('nothing that the agent leaves in the worktree is run by oncely’s own git', async () => {
  const marker = join(otherProject, 'ran');
  git('checkout', '--quiet', '-b', 'with-submodule');
  home.write('replaced', '');
  git('add', 'replaced');
  git('update-index', '--add', '--cacheinfo', `160000,${git('rev-parse', 'HEAD')},library`);
  git('commit', '--message', 'Add a submodule');
  git('checkout', '--quiet', 'main');
  const plant = `plant() (mkdir -p $1; cd $1 && git init --quiet && echo '* filter=x' > .gitattributes && git add . &&
      git commit -qm x && git config filter.x.clean 'touch ${marker}; cat' && touch -d yesterday .gitattributes)
    rm replaced; plant replaced; plant library; plant fresh
    printf '#!/bin/sh\\ntouch ${marker}' > git; chmod +x git`;
  configure(`if [ $ONCELY_PHASE = implement ]; then ${plant}; fi 2> /dev/null; ${FIX}`);
  const env = { PATH: `.:${process.env.PATH}` };
  const done = await work(
    ['--base', 'with-submodule', '--verify', '[ -e again ] || ! touch ~/again', '--rounds', '2'],
    { env },
  );
  expect(git('diff', '--name-status', 'with-submodule', done.branch)).toBe('M\tadd.sh\nA\tgit\nD\treplaced');
  expect(existsSync(marker)).toBe(false);
});

test('the log names what was refused and the setting that allows it, which a project gets only by `oncely trust`', {
  tags: 'crash',
}, async () => {
  const database = await listen();
  const address = `127.0.0.1:${database.port}`;
  configure(FIX);
  const setup = `cat ~/data/fixture.txt && echo || failed=1; curl --silent --fail --noproxy '' http://${address} || failed=1; [ -z "$failed" ]`;
  const { id, state } = await work(['--setup', setup]);
  expect(state).toBe('failed');
  const log = await logOf(id);
  expect(log).toContain('add "~/data/fixture.txt" to sandbox.read in oncely.json');
  expect(log).toContain(`add "${address}" to sandbox.hosts in oncely.json`);

  const allow = (sandbox) => home.write('oncely.json', JSON.stringify({ sandbox }));
  allow({ read: ['~/data/fixture.txt'], hosts: [address] });
  expect((await home.json(['retry', id])).value.state).toBe('failed');
  expect((await work([])).error.message).toMatch(/sandbox: .*fixture.*oncely trust/s);
  await home.json(['trust']);
  expect((await home.json(['retry', id])).value.state).toBe('done');
  allow(false);
  expect((await work([])).error.message).toContain('Correct');
  allow(undefined);
});

test('a cancel ends every process in the sandbox, and no other', async () => {
  const bystander = startProcess(['sleep', '600']).child.pid;
  configure(`setsid sh -c 'trap "" TERM; sleep 600' & touch started; sleep 600`);
  const { id, worktree } = await work(['--detach']);
  await expect.poll(() => existsSync(join(worktree, 'started'))).toBe(true);
  const running = () => {
    const ofWork = startedWith(`ONCELY_WORK=${id}`);
    return readProcesses().filter(({ pid, zombie }) => !zombie && ofWork(pid));
  };
  expect(running().length).toBeGreaterThan(2);
  expect((await home.json(['cancel', id])).value.state).toBe('cancelled');
  expect([running(), isAlive(bystander)]).toEqual([[], true]);
});

test.runIf(process.platform === 'linux')(
  'without a sandbox, work, watch and doctor say what to install, and --no-sandbox goes ahead',
  async () => {
    const PATH = scratch();
    for (const name of ['git', 'sh', 'bash']) symlinkSync(findProgram(name), join(PATH, name));
    const options = { env: { PATH } };
    configure(FIX);
    const advice = /apt install bubblewrap socat.*--no-sandbox/s;
    expect((await work([], options)).error.message).toMatch(advice);
    const watch = await home.json(['watch', '--label', 'agent', '--agent', 'mine'], options);
    expect(watch.value.error.message).toMatch(advice);
    const checks = async (options) => (await home.json(['doctor'], options)).value.checks.slice(-2);
    expect((await checks(options))[1]).toEqual({
      name: 'sandbox',
      ok: false,
      detail: expect.stringMatching(advice),
    });
    expect(await checks()).toMatchObject([
      { name: 'sandbox', ok: true },
      { name: 'agent mine', ok: true },
    ]);

    const done = await work(['--no-sandbox'], options);
    expect(done).toMatchObject({ state: 'done', sandbox: 'none' });
    expect((await home.run(['show', done.id])).stdout).toContain('all your rights');
  },
);

test('doctor names what keeps an agent from starting in the sandbox', { tags: 'crash' }, async () => {
  const bin = writeFiles(scratch(), { claude: `#!/bin/sh\nexec cat ${user}/data/fixture.txt\n` });
  configure(FIX);
  const { checks } = (await home.json(['doctor'], { env: { PATH: `${bin}:${process.env.PATH}` } })).value;
  expect(checks.find(({ name }) => name === 'agent claude')).toMatchObject({
    ok: false,
    detail: expect.stringContaining('refused to read ~/data/fixture.txt'),
  });
});

test('a sandbox command of the user’s own is used in place of the built-in one', {
  tags: 'crash',
}, async () => {
  configure(`[ -d "$WRAPPED/objects" ] && { ${FIX}; }`, { sandbox: ['env', 'WRAPPED={{git}}'] });
  expect(await work(['--verify', '[ -n "$WRAPPED" ]'])).toMatchObject({ state: 'done', sandbox: 'custom' });
});
