/**
 * Finds the project (the repository or folder) that a run belongs to. All projects on a machine share the tracker
 * `local`, and `--sync` and `--key` must not touch another project's issues there.
 */
import { realpath } from 'node:fs/promises';
import type { Secrets } from '../../home/secrets.ts';
import type { Store } from '../../store/store.ts';
import { nameProject, type Project } from '../../trackers/local/project.ts';
import { openLocalTracker } from '../../trackers/local/tracker.ts';
import { openTracker } from '../../trackers/open.ts';
import type { Tracker } from '../../trackers/tracker.ts';
import type { Intake } from './read-sources.ts';

/**
 * Returns the project that contains the working folder, or else the one that contains the first document. Returns
 * undefined for any tracker but `local`, because other trackers are not shared between projects.
 */
export async function findProject(target: string, cwd: string, intake: Intake): Promise<Project | undefined> {
  if (target !== 'local') return undefined;
  const { settings, copies, hasToolReport = false } = intake;
  const isNamed = (settings.key ?? settings.sync) !== undefined;
  const names = (await nameProject(cwd)) ?? (await nameProject(copies.documents[0]?.folder ?? cwd));
  if (names) return { names, exclusive: isNamed || hasToolReport };
  return isNamed ? { names: [await realpath(cwd)], exclusive: true } : undefined;
}

export async function openTrackerFor(
  project: Project | undefined,
  store: Store,
  target: string,
  secrets: Secrets,
): Promise<Tracker> {
  return target === 'local' ? openLocalTracker(store, target, project) : openTracker(store, target, secrets);
}
