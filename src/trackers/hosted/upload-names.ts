import { groupBy } from '../../contracts/collections.ts';
import type { StagedFile } from '../../contracts/issue.ts';
import type { Asset } from './api.ts';

const UPLOAD_NAME = /^[0-9a-f]{16}-/;

/**
 * Returns the name under which a file is uploaded. It depends only on the file's name and content, and has no character
 * that a tracker would change.
 */
export function uploadName({ name, sha256 }: StagedFile): string {
  const suffix = /\.[a-z0-9]{1,12}$/i.exec(name)?.[0] ?? '';
  const words = name.slice(0, name.length - suffix.length).match(/[a-z0-9]+/gi) ?? ['file'];
  return `${sha256.slice(0, 16)}-${words.slice(0, 8).join('-').slice(0, 80)}${suffix.toLowerCase()}`;
}

/**
 * Finds files that oncely uploaded more than once under the same name. The result has one list of copies for each
 * name. Each list starts with the copy that was uploaded first.
 */
export function twinAssets(assets: Asset[]): Asset[][] {
  const own = assets.filter(({ name }) => UPLOAD_NAME.test(name)).sort((a, b) => a.id - b.id);
  return [...groupBy(own, ({ name }) => name).values()].filter((twins) => twins.length > 1);
}
