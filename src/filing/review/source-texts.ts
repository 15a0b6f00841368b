/** Returns a run's sources as text, so that a review can show them beside the findings. */
import { readFile } from 'node:fs/promises';
import type { SourceText } from '../../contracts/issue-run.ts';
import { decode } from '../../sources/decode.ts';
import { readSource } from '../../sources/read.ts';
import { stagedPath } from '../../store/staged.ts';
import type { Store } from '../../store/store.ts';
import type { StoredRun } from '../run.ts';

export async function sourceTexts(store: Store, { request }: StoredRun): Promise<SourceText[]> {
  const { copies, settings } = request;
  const texts: SourceText[] = [];
  for (const { name, qualifier, nameless, file, encoding } of copies?.documents ?? []) {
    const source = {
      name: nameless ? undefined : name,
      bytes: await readFile(await stagedPath(store, file)),
    };
    const options = { ...settings, encoding: settings?.encoding ?? encoding };
    const { format, text } = await readSource(source, options);
    texts.push({ name: qualifier, text: text ?? (format === 'xlsx' ? null : decode(source, options)) });
  }
  return texts;
}
