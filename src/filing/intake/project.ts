/** Keeps a run on the shared local tracker within its project, so that sets and keys never reach into another. */
import { realpath } from 'node:fs/promises';
import type { Secrets } from '../../home/secrets.ts';
import type { Store } from '../../store/store.ts';
import { nameProject, type Project } from '../../trackers/local/project.ts';
import { LocalTracker } from '../../trackers/local/tracker.ts';
import { openTracker } from '../../trackers/open.ts';
import type { Tracker } from '../../trackers/tracker.ts';
import type { Intake } from './read-sources.ts';

/** The project is the one around the working folder, or else around the first source. Other targets are one project's anyway. */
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
  return target === 'local' ? new LocalTracker(store, target, project) : openTracker(store, target, secrets);
}
