/**
 * Temporal's SDK breaks off workflow code after 5 s by the clock, which a frozen worker exceeds through no fault of
 * the code. Its thread is not sound afterwards, and later workflows on it have ignored their cancel. No workflow here
 * computes for long. The option is missing from the SDK's public type.
 */
export const NO_TIME_LIMIT: object = { isolateExecutionTimeout: '4294967295ms' };
