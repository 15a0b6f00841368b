import { commandActivities, commandHostActivities } from '../src/activities/command.ts';
import { type Dependencies, executionActivities } from '../src/activities/execution.ts';
import { issueRunActivities } from '../src/activities/issue-run.ts';
import { planActivities } from '../src/activities/plan.ts';
import { reminderActivities, reminderHostActivities } from '../src/activities/reminder.ts';
import { webFetchActivities } from '../src/activities/web-fetch.ts';
import { workActivities, workHostActivities } from '../src/activities/work.ts';

const FACTORIES = [
  commandActivities,
  webFetchActivities,
  executionActivities,
  issueRunActivities,
  reminderActivities,
  planActivities,
  workActivities,
];

/** These need one machine's processes and files, so they run on its own queue. */
const HOST_FACTORIES = [commandHostActivities, reminderHostActivities, workHostActivities];

export function createActivities(dependencies: Dependencies): Record<'main' | 'host', object> {
  const create = (factories: ((dependencies: Dependencies) => object)[]): object =>
    Object.assign({}, ...factories.map((factory) => factory(dependencies)));
  return { main: create(FACTORIES), host: create(HOST_FACTORIES) };
}
