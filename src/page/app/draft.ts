import { useReducer } from 'preact/hooks';

/** Typed text that outlasts a reload and a visit to another screen. Setting undefined goes back to `initial`. */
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
    // Text over the browser's quota lasts until the next reload.
  }
}
