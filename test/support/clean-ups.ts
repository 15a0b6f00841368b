/** What is to be undone after the current test file, last first. `each-file.ts` runs it. */
export const cleanUps = [];
