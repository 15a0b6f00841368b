import type { VNode } from 'preact';
import type { Group } from '../../../client/executions.ts';
import { href } from '../route.ts';
import { KIND_WORDS, progressText, StateBadge, Time } from './labels.tsx';
import { More } from './states.tsx';

export const PAGE_ROWS = 20;

export function ExecutionList({
  title,
  group,
  onMore,
}: {
  title: string;
  group: Group;
  onMore(): void;
}): VNode | null {
  const { count, executions } = group;
  if (count === 0) return null;
  return (
    <section aria-label={title}>
      <h2>
        {title} <span class="count">{count.toLocaleString('en')}</span>
      </h2>
      <ul class="rows">
        {executions.map((execution) => (
          <li key={execution.id}>
            <a href={href('executions', execution.id)}>
              <span class="kind">{KIND_WORDS[execution.kind]}</span>
              <span class="what">
                <span class="title">{execution.summary}</span>
                <span class="quiet">{progressText(execution)}</span>
              </span>
              <StateBadge {...execution} />
              <Time at={execution.updatedAt} />
            </a>
          </li>
        ))}
      </ul>
      <More left={count - executions.length} onClick={onMore} />
    </section>
  );
}
