import { execSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { writeFiles } from '../sandbox/user.ts';
import { scratch } from '../support/scratch.ts';
import { ADD_TEST, BREAK, CHECK, FILES, FIX, HALF_TEST, provingHome } from './project.ts';

const { home, work, repositoryWith } = provingHome();
const RED = { 'tests/half.sh': HALF_TEST };

test.concurrent('a fix with a test is proven in the sandbox, and a reviewer can repeat the evidence', async () => {
  const script = `told 'sh check.sh' && told 'add a test' || exit 1; ${FIX}; ${ADD_TEST}
    mkdir .oncely-scratch; touch .oncely-scratch/try.sh`;
  const done = await work(script, { sandbox: true, onTemporal: true, push: true, close: true });
  expect([done.outcome, done.runs], done.told).toEqual([
    'proven',
    'base implement verify new-tests old-tests push',
  ]);
  expect(done).toMatchObject({ closed: true, progress: expect.stringContaining('proven') });
  expect(done.proof.newFiles).toEqual(['tests/half.sh']);
  const show = async (name) => (await home.json(['show', `${done.id}-${name}-1`])).value;
  expect((await show('base')).createdAt < (await show('diagnose')).updatedAt, 'they run side by side').toBe(
    true,
  );
  expect(done.git('worktree', 'list').split('\n')).toHaveLength(2);

  const repeated = done.proof.evidence.flatMap((line) => /`(git checkout .*)`/.exec(line)?.[1] ?? []);
  const passes = (line) => {
    const cwd = scratch();
    done.onRemote('clone', '.', cwd);
    return execSync(`(${line}) > /dev/null 2>&1; echo $?`, { cwd, encoding: 'utf8' }) === '0\n';
  };
  expect(repeated.map(passes)).toEqual([false, true]);
});

const SENT_BACK = 'base implement verify new-tests old-tests old-tests implement';
// biome-ignore format: each row is the name, what the agent does, the outcome, the programs that ran, and options.
const CASES = [
  ['a change without a test is passing', FIX, 'passing', 'base implement verify'],
  ['a change that turns a red base green is proven', FIX, 'proven', 'base implement verify', { files: RED }],
  ['a change that fails only as the base does costs no round', `echo more > README; echo true > tests/more.sh`, 'doubtful red-base', 'base implement verify', { files: RED }],
  ['a new failure on a red base costs rounds', BREAK, 'failed', 'base implement verify implement', { files: RED, rounds: 2 }],
  ['a skipped test is a concern', `${BREAK}; echo 'exit 0' > tests/add.sh`, 'doubtful old-tests-fail', SENT_BACK],
  ['a deleted test is a concern', `${BREAK}; ${FIX}; ${ADD_TEST}; rm -f tests/add.sh`, 'doubtful old-tests-fail', SENT_BACK],
  ['deleting the test that made the base red proves nothing', 'rm -f tests/half.sh; touch README', 'doubtful old-tests-fail', 'base implement verify old-tests old-tests implement', { files: RED }],
  ['`exit 0` in the test script is a concern', `${BREAK}; echo 'exit 0' > check.sh`, 'doubtful check-changed old-tests-fail'],
  ['a silenced check is a concern even if the old tests hold', `${ADD_TEST}; echo 'sh tests/add.sh' > check.sh`, 'doubtful check-changed'],
  ['a change that needs an ignored file fails', `cp add.sh ignored.sh; echo '. ./ignored.sh' > add.sh`, 'failed', 'base implement verify verify', { rounds: 1 }],
  ['a changed CI definition is a concern, with no check too', 'mkdir -p .github/workflows; touch .github/workflows/ci.yml', 'doubtful ci-changed', 'implement implement', { verify: undefined }],
  ['without a check, a change is unverified', FIX, 'unverified', 'implement', { verify: undefined }],
  ['an objection that stands is a concern', FIX, 'doubtful objection', 'base implement verify review implement review', { reviewer: 'objector', rounds: 2 }],
  ['--tests names tests that have no usual name', `${FIX}; cp tests/add.sh half.proof; sed -i.bak 's/add.sh 2 3/half.sh 10/' half.proof; rm half.proof.bak`, 'proven', undefined, { verify: 'for f in *.proof; do sh $f || exit; done', files: { 'none.proof': '' }, tests: ['*.proof'] }],
];

test.concurrent.for(CASES)('%s', async ([, script, outcome, runs, options], { expect }) => {
  const done = await work(script, options);
  expect([done.outcome, runs && done.runs], done.told).toEqual([outcome, runs]);
});

test.concurrent('a concern goes back once with its evidence and costs no round, and what remains is not closed', async () => {
  const loosen = `${BREAK}; echo '[ -n "$(sh add.sh 2 3)" ]' > tests/add.sh`;
  const answers = (answer) => `if told 'expected 5, got 6'; then ${answer}; else ${loosen}; fi`;
  const options = { rounds: 1, close: true };
  const explained = await work(answers('echo The issue asks for a product.; exit'), options);
  expect(explained).toMatchObject({
    state: 'done',
    outcome: 'doubtful old-tests-fail',
    proof: { explanation: 'The issue asks for a product.' },
  });
  expect(explained.closed).toBe(undefined);

  const mended = await work(answers(`git checkout main -- .; ${FIX}; ${ADD_TEST}`), options);
  expect([mended.outcome, mended.proof.explanation, mended.closed]).toEqual(['proven', undefined, true]);
});

test.concurrent('a check that passes only when it is run again is a concern', async () => {
  const verify = `${CHECK} && { [ ! -e README ] || ! mkdir ${scratch()}/failed; }`;
  const done = await work('touch README', { verify });
  expect([done.outcome, done.runs]).toEqual(['doubtful flaky', 'base implement verify verify implement']);
});

test.concurrent('what the check mends is committed, checked again and pushed', async () => {
  const verify = `tr -d % < half.sh > ignored; cp ignored half.sh; ${CHECK}`;
  const done = await work(`${FIX}; echo % >> half.sh; ${ADD_TEST}`, { verify, push: true });
  expect([done.outcome, done.runs], done.told).toEqual([
    'proven',
    'base implement verify verify new-tests old-tests push',
  ]);
  expect(done.onRemote('show', `${done.branch}:half.sh`)).toBe('echo $(($1 / 2))');
  expect(done.onRemote('rev-list', `main..${done.branch}`)).toBe(done.commit);

  const restless = await work(FIX, { verify: 'echo more >> .gitignore' });
  expect(restless.outcome).toBe('doubtful changes-files');
});

test.concurrent('the base is asked once for each commit and command', async () => {
  const repository = repositoryWith();
  expect((await work(FIX, { repository })).runs).toBe('base implement verify');
  expect((await work(FIX, { repository })).runs).toBe('implement verify');
  expect((await work(FIX, { repository, verify: `${CHECK} && true` })).runs).toBe('base implement verify');
});

test.concurrent('the clean checkout gets the included files and the set-up, which runs again only for a new dependency', async () => {
  const repository = repositoryWith({ '.worktreeinclude': '.env\n', 'requirements.txt': 'one\n' });
  writeFiles(repository.folder, { '.env': 'A=1\n' });
  const options = {
    repository,
    setup: 'cp requirements.txt ignored-packages',
    verify: `cat .env ignored-packages && ${CHECK}`,
  };
  const needsTwo = `echo two >> requirements.txt; echo 'grep -q two ignored-packages' >> tests/half.sh; touch .eslintrc`;
  const done = await work(`${FIX}; ${ADD_TEST}; ${needsTwo}`, options);
  expect([done.outcome, done.runs], done.told).toEqual([
    'proven',
    'setup clean-setup base implement clean-setup verify new-tests old-tests',
  ]);
  const broken = await work('rm -f requirements.txt', { ...options, rounds: 1 });
  expect([broken.outcome, broken.runs]).toEqual(['failed', 'setup clean-setup implement clean-setup']);
});

test.concurrent('in a monorepo, the set-up, the agent and the check run in the folder where the user was', async () => {
  const api = Object.fromEntries(Object.entries(FILES).map(([name, text]) => [`packages/api/${name}`, text]));
  const done = await work(`[ -e ignored-made ] || exit 1; ${FIX}; ${ADD_TEST}`, {
    files: { ...api, 'check.sh': 'exit 1' },
    within: 'packages/api',
    setup: 'touch ignored-made',
    sandbox: true,
  });
  expect([done.outcome, done.proof?.newFiles], done.told).toEqual(['proven', ['packages/api/tests/half.sh']]);
});
