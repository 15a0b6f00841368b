/** A workflow in which an activity ends while a local activity outlasts its workflow task. */
import { condition, proxyActivities, proxyLocalActivities } from '@temporalio/workflow';

const { post, afterPost, beforePost } = proxyActivities({ startToCloseTimeout: '5 minutes' });
const { slowLocal } = proxyLocalActivities({ startToCloseTimeout: '5 minutes' });

export async function race() {
  let [isSent, isNoticed] = [false, false];
  void post().then(() => {
    isSent = true;
  });
  void condition(() => isSent).then(() => {
    isNoticed = true;
  });
  await slowLocal();
  await (isNoticed ? afterPost() : beforePost());
}
