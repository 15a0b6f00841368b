import type { VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { PageStatus } from '../../routes/status.ts';
import type { Live } from '../live.ts';

const SHOWN_MS = 8000;

/**
 * Shows a banner while the Temporal server, the worker or the page's own server is down. After the Temporal server or
 * the worker has restarted, it briefly shows a banner that says so.
 */
export function EngineBanner({ status: { value, problem } }: { status: Live<PageStatus> }): VNode {
  const [restarted, setRestarted] = useState(false);
  const last = useRef<PageStatus | undefined>(undefined);
  const away = problem?.code === 'unreachable';

  useEffect(() => {
    if (!value?.running || problem) return;
    const before = last.current ?? value;
    last.current = value;
    // oncely was upgraded, so the page reloads. Typed text is not lost, because it is in sessionStorage.
    if (before.build !== value.build) location.reload();
    if (before.processes !== value.processes) setRestarted(true);
  }, [value, problem]);
  useEffect(() => {
    const timer = setTimeout(() => setRestarted(false), SHOWN_MS);
    return () => clearTimeout(timer);
  }, [restarted]);

  return (
    <div class="banners" role="status">
      {away ? (
        <p class="banner warn">
          oncely is not answering. This page carries on when it is back, with what you typed. If you stopped
          it, run <code>oncely open</code>.
        </p>
      ) : value?.failure ? (
        <p class="banner bad">The engine cannot start. {value.failure}</p>
      ) : value && !value.running ? (
        <p class="banner warn">The engine is restarting. Nothing is lost.</p>
      ) : (
        restarted && <p class="banner good">The engine has restarted. Nothing was lost.</p>
      )}
    </div>
  );
}
