import type { Dependencies } from '../src/activities/execution.ts';

type Factory = (dependencies: Dependencies) => object;

/**
 * Each file in src/activities may export the functions `mainActivities` and `hostActivities`, which create its
 * activities. Host activities need one machine's processes and files, so they run on that machine's own task queue.
 */
type ActivityModule = Partial<Record<'mainActivities' | 'hostActivities', Factory>>;

declare global {
  interface ImportMeta {
    /** The bundler turns this call into an import of each matching file. */
    glob(pattern: string, options: { eager: true }): Record<string, ActivityModule>;
  }
}

const MODULES = Object.values(import.meta.glob('../src/activities/*.ts', { eager: true }));

export function createActivities(dependencies: Dependencies): Record<'main' | 'host', object> {
  const create = (name: keyof ActivityModule): object =>
    Object.assign({}, ...MODULES.map((module) => module[name]?.(dependencies)));
  return { main: create('mainActivities'), host: create('hostActivities') };
}
