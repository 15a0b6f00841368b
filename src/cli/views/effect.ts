import type { OwnEffect } from '../../contracts/effect.ts';
import { paragraphs, table } from '../layout.ts';

export function effectView({ id, state, progress, summary, key, receiver, error }: OwnEffect): string {
  const facts = table(
    [
      ['key', key],
      ['receiver', receiver],
    ],
    '  ',
  );
  return paragraphs(`${id} is ${state} (${progress}): ${summary}\n${facts}`, error?.message);
}
