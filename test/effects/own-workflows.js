import { continueAsNew, proxyActivities } from '@temporalio/workflow';

/** Calls the activity `type` with this name, in each of so many runs. */
export async function call({ type, name, options, runs = 1 }) {
  const activities = proxyActivities({
    startToCloseTimeout: '4 seconds',
    ...options,
    retry: { initialInterval: '100 ms', maximumInterval: '500 ms', ...options?.retry },
  });
  const result = await activities[type](name);
  return runs > 1 ? continueAsNew({ type, name, options, runs: runs - 1 }) : result;
}
