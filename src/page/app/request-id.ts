import { useMemo } from 'preact/hooks';

/**
 * Returns an execution ID that changes only when the form's content does, so that submitting a form twice starts only
 * one execution.
 */
export function useRequestId(...content: unknown[]): string {
  return useMemo(
    () => `${new Date().toISOString().replace(/[-:.]/g, '')}-${crypto.randomUUID().slice(-12)}`,
    content,
  );
}
