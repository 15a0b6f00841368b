// The workflow of activity.mjs. It knows nothing of oncely.
import { proxyActivities } from '@temporalio/workflow';

const { charge } = proxyActivities({ startToCloseTimeout: '10 seconds' });

export async function checkout(cents) {
  return charge(cents);
}
