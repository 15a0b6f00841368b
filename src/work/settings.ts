import * as z from 'zod';
import { parseDuration } from '../contracts/duration.ts';
import type { Home } from '../home/home.ts';
import { readSettings } from '../home/settings.ts';

const Work = z.strictObject({
  /** How many runs of `oncely work` may have an agent, a set-up command or a verification running at one time. */
  atOnce: z.int().min(1).default(2),
  /**
   * The longest time between two polls of the tracker, while `oncely work` waits for a comment, a review or a merge.
   */
  lookEvery: z.string().default('2m'),
  /** A sandbox command, which is put in front of the command lines of the agent, the set-up and the verification. */
  sandbox: z.array(z.string()).min(1).optional(),
});
const Settings = z.object({ work: Work.prefault({}) });

/** Reads the `work` section of the user's config.json. */
export async function readWorkSettings(home: Home): Promise<z.infer<typeof Work> & { lookEveryMs: number }> {
  const { work } = await readSettings(home.config, Settings);
  return { ...work, lookEveryMs: parseDuration(work.lookEvery, `work.lookEvery in ${home.config}`) };
}
