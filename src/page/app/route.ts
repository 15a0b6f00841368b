import { useEffect, useState } from 'preact/hooks';

export const href = (...parts: (string | number)[]): string => `#/${parts.map(encodeURIComponent).join('/')}`;

/** Returns the segments of the URL after `#/`, and re-renders when they change. */
export function useRoute(): string[] {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => {
    const follow = (): void => {
      setHash(location.hash);
      scrollTo(0, 0);
    };
    addEventListener('hashchange', follow);
    return () => removeEventListener('hashchange', follow);
  }, []);
  try {
    return hash.slice(2).split('/').map(decodeURIComponent);
  } catch {
    return [''];
  }
}
