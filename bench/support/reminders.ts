import { expect } from 'vitest';

/** BENCH_SCALE=0.1 gives a quick look. */
export const scaled = (count) => Math.ceil(count * Number(process.env.BENCH_SCALE ?? 1));

export const latenessOf = ({ dueAt, deliveredAt }) => Date.parse(deliveredAt) - Date.parse(dueAt);

export async function inBulk(count, one) {
  let left = count;
  const lane = async () => {
    while (left-- > 0) await one();
  };
  await Promise.all(Array.from({ length: 16 }, lane));
}

/** Returns once the worker has taken every new workflow to its timer, which sets the search attribute. */
export async function untilScheduled(home, count) {
  const client = await home.temporal();
  const query = "ExecutionStatus = 'Running' and OncelyState = 'scheduled'";
  // Counting is slow work for the server too, so a long wait looks less often.
  const patience = { interval: Math.max(count / 2, 500), timeout: 840_000 };
  await expect.poll(async () => (await client.workflow.count(query)).count, patience).toBe(count);
}
