import { BaseSequencer } from 'vitest/node';

const LONGEST = [
  'trackers/end-to-end',
  'work/gitea',
  'page/jobs',
  'agents/codex',
  'reminders/crashes',
  'filing/crashes',
  'executions/reconciler',
  'plans/sessions',
  'commands/exec',
  'work/work',
  'engine/keeper',
  'trackers/hosted',
  'team/two-workers',
];

function rank({ moduleId }) {
  const at = LONGEST.findIndex((name) => moduleId.endsWith(`/${name}.server.test.ts`));
  if (at >= 0) return at;
  return LONGEST.length + (moduleId.endsWith('.server.test.ts') ? 0 : 1);
}

/**
 * Without timings from an earlier run, vitest goes by file size, and a long file that starts last runs alone.
 * A project's files stay together, since vitest keeps a process only for a next file of the same project.
 */
export class LongestFirst extends BaseSequencer {
  async sort(files) {
    const turn = ({ project }) => this.ctx.projects.indexOf(project);
    return (await super.sort(files)).sort((a, b) => turn(a) - turn(b) || rank(a) - rank(b));
  }
}
