import { useMemo } from 'preact/hooks';

/**
 * Returns an ID for the request that a form submits. The ID changes only when the form's content does, so submitting a
 * form twice carries out the request only once.
 */
export function useRequestId(...content: unknown[]): string {
  return useMemo(
    () => `${new Date().toISOString().replace(/[-:.]/g, '')}-${crypto.randomUUID().slice(-12)}`,
    content,
  );
}
