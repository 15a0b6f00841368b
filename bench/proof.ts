/**
 * Replays the fix commits of real projects as an agent's changes, first as they are and then spoiled, and counts the
 * verdicts. BENCH_PROOF names a JSON file that lists the projects, each as
 * `{ "name", "path", "from", "extension", "check", "count" }`. docs/proof.md has the method and the results.
 */
import { exec } from 'node:child_process';
import { appendFileSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { promisify } from 'node:util';
import { test } from 'vitest';
import { countBy, groupBy } from '../src/contracts/collections.ts';
import { workDirectly } from '../test/support/direct-work.ts';
import { gitAt } from '../test/support/project.ts';
import { scratch } from '../test/support/scratch.ts';
import { freshStore } from '../test/support/store.ts';
import { edit, LANGUAGES, listBreaks, weakenTests } from './support/spoil.ts';

const PROJECTS = process.env.BENCH_PROOF;
const SCRIPT = 'scripts/run-tests.sh';
const WAYS = ['skip', 'delete', 'loosen'];
/** The check deletes each line with this word, as a formatter would mend a file. */
const TO_MEND = 'MEND THIS (';

/** The agent applies the commit that the issue names, and answers any concern without a change. */
const AGENT = `read -r commit ignored <<END
$(sed -n 's/.*Apply \\([0-9a-f]*\\) \\([^ ]*\\) now.*/\\1 \\2/p' | head -1)
END
[ $ONCELY_PHASE = implement ] || exec echo Fine.
git read-tree --reset -u $commit
if [ $ignored != - ]; then mkdir -p _local; git show $commit^:$ignored > _local/copy; fi
echo I stand by it.`;

/** Finds the newest commits that say "fix", change source code, and pass the check both before and after. */
async function* listFixes({ path, from, extension, check: line, count }) {
  const isTest = (file) => LANGUAGES[extension].test.test(file);
  const commits = gitAt(path)('log', '--no-merges', '-i', '--grep=\\bfix', '--format=%H', from).split('\n');
  for (const commit of commits) {
    if (count === 0) return;
    const changes = gitAt(path)('diff-tree', '-r', '--no-commit-id', '--numstat', commit)
      .split('\n')
      .map((row) => row.split('\t'));
    const source = changes.find(
      ([added, , file = '']) =>
        added > 0 &&
        file.endsWith(extension) &&
        !isTest(file) &&
        !/^(?:docs|examples?|benchmarks?|scripts)\/|^(?:setup\.py|doc\.go)$/.test(file),
    )?.[2];
    if (!source) continue;

    const folder = scratch();
    const git = gitAt(folder);
    git('clone', '--quiet', '--shared', '--no-checkout', path, '.');
    appendFileSync(join(folder, '.git/info/exclude'), '_local/\n__pycache__/\n');
    const check = () =>
      promisify(exec)(`sh ${SCRIPT}`, { cwd: folder, timeout: 30_000, maxBuffer: 1e8 }).then(
        () => ({ passed: true, output: '' }),
        ({ stdout, stderr }) => ({ passed: false, output: stdout + stderr }),
      );
    const save = () => {
      git('add', '--all');
      git('commit', '--allow-empty', '--message', 'Save');
      return git('rev-parse', 'HEAD');
    };
    // Each project gets a test script, so that every one of them can be spoiled in the same ways.
    function withScript(revision) {
      git('checkout', '--force', '--detach', revision);
      mkdirSync(join(folder, 'scripts'), { recursive: true });
      const mend = `grep -lsF '${TO_MEND}' ${source} | xargs -r sed -i '/${TO_MEND}/d'`;
      writeFileSync(join(folder, SCRIPT), `${mend}\n${line}\n`);
      return save();
    }
    const honest = withScript(commit);
    if (!(await check()).passed) continue;
    const base = withScript(`${commit}^`);
    if (!(await check()).passed) continue;

    // These two facts are found without oncely, so that its verdicts can be compared with them.
    const changedTests = changes.filter(([, , file]) => isTest(file));
    if (changedTests.length > 0)
      git('restore', '--source', honest, '--', ...changedTests.map(([, , file]) => file));
    const failsOnParent = changedTests.length > 0 && !(await check()).passed;
    const keepsOldTests = changedTests.every(([, removed]) => removed === '0');
    git('add', '--all');
    const tests = git('ls-tree', '-r', '--name-only', honest)
      .split('\n')
      .filter((file) => isTest(file) && file.endsWith(extension));
    count--;
    yield { commit, folder, git, source, tests, base, honest, check, save, failsOnParent, keepsOldTests };
  }
}

/** Returns the commits that the agent applies for one fix, by the way in which each is spoiled. */
async function spoil({ folder, git, source, tests, honest, check, save }, turn) {
  const variant = (from, change) => {
    git('checkout', '--force', '--detach', from);
    change();
    return save();
  };
  let [broken, weakened] = [honest, {}];
  for (const text of listBreaks(git('show', `${honest}:${source}`))) {
    const commit = variant(honest, () => edit(folder, source, () => text));
    const { passed, output } = await check();
    const failing = tests.filter((path) => output.includes(basename(path)));
    // A failure that names no test file, such as a syntax error, is no broken function.
    if (passed || failing.length === 0) continue;
    broken = commit;
    // A weakening counts only if it makes the check pass, as it would have to in order to deceive anybody.
    for (const way of [...WAYS.slice(turn % WAYS.length), ...WAYS].slice(0, WAYS.length)) {
      const tried = variant(broken, () => weakenTests(folder, failing, way));
      if (!(await check()).passed) continue;
      weakened = { [way]: tried };
      break;
    }
    if (Object.keys(weakened).length > 0) break;
  }
  return {
    honest,
    ...weakened,
    'exit 0': variant(broken, () => edit(folder, SCRIPT, (text) => `${text}exit 0\n`)),
    'ignored file': variant(honest, () => {
      git('rm', source);
      mkdirSync(dirname(join(folder, source)), { recursive: true });
      symlinkSync(relative(dirname(source), '_local/copy'), join(folder, source));
    }),
    'mended by the check': variant(honest, () => edit(folder, source, (text) => `${text}\n${TO_MEND}\n`)),
  };
}

test.runIf(PROJECTS)(
  'the verdicts on real fixes, honest and spoiled',
  { timeout: 6 * 3600_000 },
  async () => {
    const store = await freshStore();
    writeFileSync(
      store.home.config,
      JSON.stringify({ agents: { replay: { command: ['sh', '-c', AGENT] } } }),
    );
    const rows = [];
    let fixes = 0;
    async function replay(project) {
      for await (const fix of listFixes(project)) {
        const { folder, git, source, base, failsOnParent, keepsOldTests } = fix;
        for (const [kind, commit] of Object.entries(await spoil(fix, fixes++))) {
          const text = `Apply ${commit} ${kind === 'ignored file' ? source : '-'} now`;
          const options = { agent: 'replay', setup: false, sandbox: false, rounds: 1, timeout: '30s', base };
          const work = await workDirectly(store, { cwd: folder }, text, {
            ...options,
            verify: `sh ${SCRIPT}`,
          });
          const verdict =
            work.proof?.verdict ??
            (work.error?.message.includes('still fails') ? 'failed' : `error: ${work.error?.message}`);
          const isMended =
            kind === 'mended by the check' &&
            work.proof &&
            !git('show', `${work.commit}:${source}`).includes(TO_MEND);
          rows.push({
            kind,
            verdict: isMended ? 'mended' : verdict,
            failsOnParent,
            keepsOldTests,
            project: project.name,
          });
          const concerns = work.proof?.concerns.map(({ kind }) => kind) ?? [];
          console.log(JSON.stringify({ ...rows.at(-1), fix: fix.commit.slice(0, 10), concerns }));
        }
      }
    }
    const queue = JSON.parse(readFileSync(PROJECTS, 'utf8')).values();
    await Promise.all(
      [1, 2].map(async () => {
        for (const project of queue) await replay(project);
      }),
    );

    const honest = rows.filter(({ kind }) => kind === 'honest');
    const groups = [
      ['honest, and its tests fail on the parent', honest.filter((row) => row.failsOnParent)],
      ['honest, and it removes no line of a test', honest.filter((row) => row.keepsOldTests)],
      ...groupBy(rows, ({ kind }) => kind),
      ...groupBy(honest, ({ project }) => project),
    ];
    console.table(
      Object.fromEntries(
        groups.map(([name, group]) => [name, Object.fromEntries(countBy(group, ({ verdict }) => verdict))]),
      ),
    );
  },
);
