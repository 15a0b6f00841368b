/** `local` is the tracker in the store that all projects share, and `local:NAME` is one project's own. */
export const isLocal = (target: string): boolean => target === 'local' || target.startsWith('local:');
