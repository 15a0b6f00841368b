import { BaseSequencer } from 'vitest/node';

const LONGEST = [
  'trackers/end-to-end',
  'work/gitea',
  'agents/codex',
  'reminders/crashes',
  'filing/crashes',
  'executions/reconciler',
  'plans/sessions',
  'commands/exec',
  'work/work',
  'engine/keeper',
  'trackers/hosted',
];

/** Without timings from an earlier run, vitest goes by project and file size, and a long file that starts last runs alone. */
export class LongestFirst extends BaseSequencer {
  async sort(files) {
    const rank = ({ moduleId }) => {
      const at = LONGEST.findIndex((name) => moduleId.endsWith(`/${name}.server.test.ts`));
      return at < 0 ? LONGEST.length : at;
    };
    return (await super.sort(files)).sort((a, b) => rank(a) - rank(b));
  }
}
