import { existsSync } from 'node:fs';
import { tolerate } from '../contracts/errors.ts';
import { ATTACHMENT_LIMIT, mediaSuffix, withFile } from '../filing/intake/files.ts';
import type { Home } from '../home/home.ts';
import { keepPasted, sweepPasted } from '../home/pasted.ts';
import type { Pasted } from './pasted-images.ts';

/** Copies the pasted files that really are images or videos. A file that cannot be read is skipped. */
export async function keepImages(home: Home, images: Pasted[]): Promise<void> {
  for (const { path, base64 = '' } of images) {
    if (existsSync(path)) {
      await withFile(path, false, async ({ head, read }) => {
        if (await mediaSuffix(head)) await keepPasted(home, path, read(ATTACHMENT_LIMIT));
      }).catch(tolerate());
    } else {
      const bytes = Buffer.from(base64, 'base64');
      if (await mediaSuffix(bytes)) await keepPasted(home, path, [bytes]);
    }
  }
  sweepPasted(home);
}
