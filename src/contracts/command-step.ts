/**
 * Builds the activity ID for one step of running a command. Running workflows contain these IDs, so the format must not
 * change.
 */

export const activityIdOfStep = (execution: string, round: number, step: string): string =>
  `${execution}/${round}/${step}`;

export const roundOfStep = (id: string): number => Number(id.split('/').at(-2));
