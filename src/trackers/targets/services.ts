import type { TrackerService } from '../hosted/api.ts';

/** Each hosted tracker, under the word that its targets start with. */
export const SERVICES: ReadonlyMap<string, () => Promise<{ service: TrackerService }>> = new Map([
  ['github', () => import('../github/service.ts')],
  ['gitea', () => import('../gitea/service.ts')],
]);
