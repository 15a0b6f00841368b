/** The activity ID of a command's step. Running workflows hold these IDs, so their form must stay. */

export const activityIdOfStep = (execution: string, round: number, step: string): string =>
  `${execution}/${round}/${step}`;

export const roundOfStep = (id: string): number => Number(id.split('/').at(-2));
