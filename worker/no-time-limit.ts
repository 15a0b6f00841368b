/**
 * Turns off the 5-second limit that Temporal's SDK puts on workflow code. If the worker's process is suspended for a
 * while, it exceeds that limit through no fault of the code. That damages its workflow thread, and later workflows on
 * the thread can ignore a cancel. The limit is not needed, because none of oncely's workflows computes for long. The
 * option is missing from the SDK's public type.
 */
export const NO_TIME_LIMIT: object = { isolateExecutionTimeout: '4294967295ms' };
