import { renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll } from 'vitest';
import { homeAt } from '../../src/home/home.ts';
import { openStore } from '../../src/store/store.ts';
import { writeFiles } from '../sandbox/user.ts';
import { workDirectly } from '../support/direct-work.ts';
import { testHome } from '../support/home.ts';
import { gitAt } from '../support/project.ts';
import { scratch } from '../support/scratch.ts';
import { freshDatabase } from '../support/store.ts';

export const CHECK = 'sh check.sh';
const testOf = (line, wanted) =>
  `got=$(sh ${line}); [ "$got" = ${wanted} ] || { echo "FAIL ${line}: expected ${wanted}, got $got"; exit 1; }\n`;

/** `add.sh` is right and tested. `half.sh` is wrong, and has no test. */
export const FILES = {
  '.gitignore': 'ignored*\n.env\n',
  'add.sh': 'echo $(($1 + $2))\n',
  'half.sh': 'echo $(($1 / 3))\n',
  'check.sh': 'status=0; for test in tests/*.sh; do sh "$test" || status=1; done; exit $status\n',
  'tests/add.sh': testOf('add.sh 2 3', 5),
};
export const HALF_TEST = testOf('half.sh 8', 4);

/** Shell lines for an agent. */
export const FIX = `echo 'echo $(($1 / 2))' > half.sh`;
export const ADD_TEST = `cat > tests/half.sh <<'END'\n${HALF_TEST}END\ntrue`;
export const BREAK = `echo 'echo $(($1 * $2))' > add.sh`;

/** A home whose works each get a repository and an agent of their own, so that tests can run side by side. */
export function provingHome() {
  const home = testHome();
  const agents = { objector: { command: ['echo', 'It lacks a comment.'] } };
  let store;
  beforeAll(async () => {
    // This store has a home of its own, since a worker would take over the works in it.
    store = await openStore(homeAt(scratch()), freshDatabase());
    return () => store.close();
  });

  async function workOnTemporal(caller, text, { sandbox, ...options }) {
    const { findings } = (await home.json(['file', '--text', text, '--yes'])).value;
    const flags = Object.entries({ auto: true, 'no-sandbox': !sandbox, ...options }).flatMap(
      ([name, value]) => (value === true ? `--${name}` : value ? `--${name}=${value}` : []),
    );
    return (await home.json(['work', `${findings[0].issue.number}`, ...flags], caller)).value;
  }

  function repositoryWith(files = {}) {
    const folder = writeFiles(scratch(), { ...FILES, ...files });
    const [git, remote] = [gitAt(folder), scratch()];
    git('init', '--quiet', '--initial-branch=main');
    git('add', '.');
    git('commit', '--message', 'Start');
    git('clone', '--bare', '.', remote);
    git('remote', 'add', 'origin', remote);
    return { folder, git, onRemote: gitAt(remote) };
  }

  /**
   * Runs a work whose agent implements by running `script`, in which `told WORDS` searches its prompt. Unless `sandbox`
   * is true it runs without one, and unless `onTemporal` is true it runs in this process. Both are quicker.
   * `runs` names the work's programs after the plan, in order.
   */
  async function work(
    script,
    {
      files,
      repository = repositoryWith(files),
      within = '',
      sandbox = false,
      onTemporal = false,
      env,
      ...options
    } = {},
  ) {
    const agent = `agent-${Object.keys(agents).length}`;
    const line = `prompt=$(cat); told() { printf %s "$prompt" | grep -q -- "$1"; }
      [ $ONCELY_PHASE = implement ] || exec echo Fine.\n${script}\necho Done.`;
    agents[agent] = { command: ['sh', '-c', line] };
    home.configure({ agents });
    // Another test's work may be reading the settings.
    writeFileSync(`${store.home.config}.new`, JSON.stringify({ agents }));
    renameSync(`${store.home.config}.new`, store.home.config);
    const [cwd, title] = [join(repository.folder, within), `Problem ${crypto.randomUUID()}`];
    const all = { agent, verify: CHECK, sandbox, ...options };
    const ended = await (onTemporal
      ? workOnTemporal({ cwd, env }, title, all)
      : workDirectly(store, { cwd, env }, title, all));
    const runs = ended.story.flatMap(
      ({ command }) => /^-([a-z-]+)-\d+$/.exec(command?.slice(ended.id.length) ?? '')?.[1] ?? [],
    );
    const kinds = ended.proof?.concerns.map(({ kind }) => kind) ?? [];
    return {
      ...ended,
      ...repository,
      runs: runs.filter((name) => !['diagnose', 'plan'].includes(name)).join(' '),
      outcome: [ended.state === 'done' ? ended.proof.verdict : ended.state, ...kinds].join(' '),
      told: [...ended.story.map(({ text }) => text), ended.error?.message].join('\n'),
    };
  }
  return { home, work, repositoryWith };
}
