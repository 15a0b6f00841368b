/**
 * Returns true for the trackers in oncely's own database. All projects share `local`, and `local:NAME` is for one
 * project.
 */
export const isLocal = (target: string): boolean => target === 'local' || target.startsWith('local:');
