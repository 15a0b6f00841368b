import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readProcesses, startedWith } from '../../src/processes/process-table.ts';
import { ROOT } from './home.ts';
import { scratch } from './scratch.ts';

export const VERIFY = 'sh test.sh';

export const gitAt =
  (cwd) =>
  (...args) =>
    execFileSync('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.org', ...args], {
      cwd,
      encoding: 'utf8',
      stdio: 'pipe',
    }).trim();

/** Somebody else's checkout. Gives a function that commits files on a branch of the remote, and gives the commit. */
export function teammateOf(remote) {
  const folder = scratch();
  const git = gitAt(folder);
  git('init');
  return (branch, files) => {
    git('fetch', remote, branch);
    git('checkout', '--detach', 'FETCH_HEAD');
    for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
    git('add', '.');
    git('commit', '--message', `Change ${Object.keys(files)}`);
    git('push', remote, `HEAD:refs/heads/${branch}`);
    return git('rev-parse', 'HEAD');
  };
}

/** Makes the home's working folder a repository with a failing test, and gives the settings of an agent that can fix it. */
export function failingProject(home, ...agentEnv) {
  const git = gitAt(home.cwd);
  home.write('add.sh', 'echo $(($1 - $2))\n');
  home.write(
    'test.sh',
    'touch litter; sum=$(sh add.sh 2 3); [ $sum = 5 ] || { echo "expected 5, got $sum"; exit 1; }\n',
  );
  git('init', '--quiet', '--initial-branch=main');
  git('add', '.');
  git('commit', '--message', 'Start');

  const notes = scratch();
  const env = [`NOTES=${notes}`, `ONCELY_HOME=${home.root}`, ...agentEnv];
  return {
    git,
    notes,
    /** Says whether any process of the agent is running for this issue. A sandbox numbers its processes anew. */
    isAgentRunning(issue) {
      const marks = [`NOTES=${notes}`, `ONCELY_ISSUE=${issue}`].map(startedWith);
      return readProcesses().some(({ pid, zombie }) => !zombie && marks.every((has) => has(pid)));
    },
    agents: {
      scripted: { command: [join(ROOT, 'test/work/scripted-agent.sh')], env, sandbox: { write: [notes] } },
    },
    noted: (name, encoding = 'utf8') =>
      existsSync(join(notes, name)) ? readFileSync(join(notes, name), encoding) : '',
  };
}
