import { useReducer } from 'preact/hooks';

/**
 * A hook for typed text that survives a reload or a visit to another screen. Setting it to undefined restores
 * `initial`.
 */
export function useDraft(name: string, initial = ''): [string, (text: string | undefined) => void] {
  const [, redraw] = useReducer((count: number) => count + 1, 0);
  return [
    readDraft(name) ?? initial,
    (text) => {
      forgetDraft(name);
      if (text !== undefined) keep(name, text);
      redraw(undefined);
    },
  ];
}

export const readDraft = (name: string): string | null => drafts.get(name) ?? sessionStorage.getItem(name);

export function forgetDraft(name: string): void {
  drafts.delete(name);
  sessionStorage.removeItem(name);
}

const drafts = new Map<string, string>();

function keep(name: string, text: string): void {
  drafts.set(name, text);
  try {
    sessionStorage.setItem(name, text);
  } catch {
    // The text is over the browser's storage quota. It stays in memory until the next reload.
  }
}
