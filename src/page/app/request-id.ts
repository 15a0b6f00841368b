import { useMemo } from 'preact/hooks';

/** An execution's ID that stays while a form's content does, so that sending the form twice starts one. */
export function useRequestId(...content: unknown[]): string {
  return useMemo(
    () => `${new Date().toISOString().replace(/[-:.]/g, '')}-${crypto.randomUUID().slice(-12)}`,
    content,
  );
}
