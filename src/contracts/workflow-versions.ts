import type { Kind } from './execution.ts';

/**
 * Raise a kind's version whenever the order of its workflow's steps changes. The worker then restarts that kind's
 * running workflows from the store, instead of replaying histories that no longer fit. A kind that is not listed has version 0.
 */
export const WORKFLOW_VERSIONS: Partial<Record<Kind, number>> = { work: 1, command: 1, watch: 1 };
