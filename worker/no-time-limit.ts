/**
 * Turns off the 5-second limit that Temporal's SDK puts on workflow code. A worker that was frozen exceeds that limit
 * through no fault of the code. Its workflow thread is damaged afterwards, and later workflows on it can ignore a
 * cancel. None of oncely's workflows computes for long. The option is missing from the SDK's public type.
 */
export const NO_TIME_LIMIT: object = { isolateExecutionTimeout: '4294967295ms' };
