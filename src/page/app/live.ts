/** Keeps a value from the server up to date by asking again. That also carries on by itself after a restart. */
import { useEffect, useRef, useState } from 'preact/hooks';
import { type Problem, problemOf } from '../../contracts/errors.ts';
import { request } from './api.ts';

export interface Live<T> {
  /** It stays through an error, and while a new query for the same resource loads. */
  value?: T;
  problem?: Problem;
  /** Shows what an answer returned, and drops a reply that was asked for before it. */
  set(value: T): void;
}

const LOOK_MS = 500;
const HIDDEN_MS = 10_000;
/** A slow reply is asked for less often, so that a tab takes at most about a fifth of the server's time. */
const REST = 4;

/** With `changes` it loads once, and again whenever that differs. */
export function useLive<T>(path: string, changes?: string): Live<T> {
  const resource = path.split('?')[0];
  const [state, setState] = useState<{ resource?: string; value?: T; problem?: Problem }>({});
  const answers = useRef(0);
  const tag = useRef('');

  useEffect(() => {
    const left = new AbortController();
    let timer: number | undefined;
    tag.current = '';
    async function look(): Promise<void> {
      const [began, before] = [performance.now(), answers.current];
      const isCurrent = (): boolean => !left.signal.aborted && before === answers.current;
      timer = undefined;
      try {
        const response = await request(path, {
          signal: left.signal,
          headers: { 'if-none-match': tag.current },
        });
        const value = response.status === 304 ? undefined : await response.json();
        if (isCurrent() && value !== undefined) {
          tag.current = response.headers.get('etag') ?? '';
          setState({ resource, value });
        }
        if (changes !== undefined) return;
      } catch (error) {
        tag.current = '';
        if (isCurrent())
          setState((last) => ({
            ...(last.resource === resource && last),
            resource,
            problem: problemOf(error),
          }));
      }
      const rest = Math.min(Math.max(LOOK_MS, REST * (performance.now() - began)), HIDDEN_MS / 2);
      if (!left.signal.aborted) timer = window.setTimeout(look, document.hidden ? HIDDEN_MS : rest);
    }
    function lookNow(): void {
      if (timer === undefined || document.hidden) return;
      clearTimeout(timer);
      void look();
    }
    document.addEventListener('visibilitychange', lookNow, { signal: left.signal });
    void look();
    return () => {
      left.abort();
      clearTimeout(timer);
    };
  }, [path, changes]);

  return {
    ...(state.resource === resource && state),
    set(value) {
      answers.current++;
      tag.current = '';
      setState({ resource, value });
    },
  };
}
