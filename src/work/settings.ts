import * as z from 'zod';
import { parseDuration } from '../contracts/duration.ts';
import type { Home } from '../home/home.ts';
import { readSettings } from '../home/settings.ts';

const Paths = z
  .array(z.string().regex(/^~?\/[^*?]*$/, 'Give a path that starts with / or ~/, without wildcards.'))
  .default([]);

/** What the sandbox allows beyond its defaults. */
export const Allowed = z.strictObject({
  hosts: z
    .array(
      z
        .string()
        .regex(
          /^(?:\*|(?:\*\.)?[\w.-]+|\[[\da-f:]+\])(?::\d{1,5})?$/i,
          'Give a host such as example.com, *.example.com or localhost:5432, without https:// or a path.',
        ),
    )
    .default([]),
  read: Paths,
  write: Paths,
});

const Work = z.strictObject({
  /** How many runs of `oncely work` may have an agent, a set-up command or a verification running at one time. */
  atOnce: z.int().min(1).default(2),
  /**
   * The longest time between two polls of the tracker, while `oncely work` waits for a comment, a review or a merge.
   */
  lookEvery: z.string().default('2m'),
  /**
   * An object widens the built-in sandbox, and false turns it off. A list is a sandbox command of the user's own, which
   * is put in front of each command line instead.
   */
  sandbox: z.union([Allowed, z.literal(false), z.array(z.string()).min(1)]).prefault({}),
});
const Settings = z.object({ work: Work.prefault({}) });

/** Reads the `work` section of the user's config.json. */
export async function readWorkSettings(home: Home): Promise<z.infer<typeof Work> & { lookEveryMs: number }> {
  const { work } = await readSettings(home.config, Settings);
  return { ...work, lookEveryMs: parseDuration(work.lookEvery, `work.lookEvery in ${home.config}`) };
}
