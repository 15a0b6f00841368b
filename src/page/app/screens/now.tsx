import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Overview } from '../../../client/executions.ts';
import { useLive } from '../live.ts';
import { ExecutionList, PAGE_ROWS } from '../parts/execution-list.tsx';
import { NeedsYou } from '../parts/needs-you.tsx';
import { Empty, Loaded } from '../parts/states.tsx';
import { href } from '../route.ts';
import { useTitle } from '../title.ts';

export function NowScreen(): VNode {
  const [limit, setLimit] = useState(PAGE_ROWS);
  const live = useLive<Overview>(`executions?limit=${limit}`);
  const onMore = (): void => setLimit(2 * limit);
  const count = live.value?.needsYou.count ?? 0;
  useTitle(count > 0 ? `(${count}) Needs you` : 'Now');
  return (
    <>
      <h1>Needs you {count > 0 && <span class="count">{count.toLocaleString('en')}</span>}</h1>
      <Loaded live={live}>
        {({ needsYou, running, scheduled, ended }) => (
          <>
            {count === 0 && (
              <Empty>
                Nothing needs you.{' '}
                {running.count + scheduled.count + ended.count === 0 && (
                  <>
                    To begin, <a href={href('file')}>file some notes</a>.
                  </>
                )}
              </Empty>
            )}
            <NeedsYou group={needsYou} onMore={onMore} />
            <ExecutionList title="Running" group={running} onMore={onMore} />
            <ExecutionList title="Scheduled" group={scheduled} onMore={onMore} />
            <ExecutionList title="Ended" group={ended} onMore={onMore} />
          </>
        )}
      </Loaded>
    </>
  );
}
