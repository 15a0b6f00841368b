// Import this file, not the package, with `import()`: a bundle keeps a CommonJS package's names only when they are static.
export { Client, Connection } from '@temporalio/client';
export { updatePlan } from './plan-update.ts';
