/**
 * Stores attachments on GitHub without a release, because publishing a release would trigger the repository's
 * workflows.
 */
import { extname } from 'node:path';
import type { RepositoryFiles } from '../hosted/api.ts';
import { type RestClient, racing, unless } from '../hosted/rest.ts';

const MEDIA_TYPES: Record<string, string> = {
  '.gif': 'image/gif',
  '.jpeg': 'image/jpeg',
  '.jpg': 'image/jpeg',
  '.png': 'image/png',
  '.svg': 'image/svg+xml',
  '.webp': 'image/webp',
  '.mov': 'video/quicktime',
  '.mp4': 'video/mp4',
  '.webm': 'video/webm',
};
const IMAGE_BYTES = 10 * 1024 * 1024;

/**
 * The prefix of the git refs that hold attachments. These refs are neither branches nor tags, so they trigger no
 * workflow and are not cloned.
 */
const REFS = 'oncely/attachments';
/** The author and date are fixed, so that committing the same file always gives the same commit. */
const AUTHOR = { name: 'oncely', email: 'oncely@localhost', date: '2000-01-01T00:00:00Z' };

export interface FileUrls {
  /** The repository's web URL. */
  web: string;
  /** The origin to which pictures and videos can be uploaded, if there is one. */
  media: string | undefined;
}

export function repositoryFiles(urls: FileUrls, { headers, http, get, post }: RestClient): RepositoryFiles {
  const create = async (kind: string, body: object, signal: AbortSignal): Promise<string> =>
    (await post<{ sha: string }>(`/git/${kind}`, body, signal)).sha;
  const urlOf = (name: string, commit: string): string => `${urls.web}/blob/${commit}/${name}?raw=true`;
  // The dot is replaced, because git does not allow a ref that ends in ".lock".
  const refOf = (name: string): string => `${REFS}/${name.replace('.', '_')}`;

  return {
    mediaType({ name, size }) {
      const type = MEDIA_TYPES[extname(name).toLowerCase()];
      const fits = size > 0 && (size <= IMAGE_BYTES || type?.startsWith('video/'));
      return urls.media && fits ? type : undefined;
    },
    // This is the request that `gh --attach` sends. It is not in GitHub's API reference.
    async uploadMedia(repository, name, content, signal) {
      const query = new URLSearchParams({ name, content_type: content.type, repository_id: repository });
      const { text } = await http(`${urls.media}/user-attachments/assets?${query}`, {
        method: 'POST',
        headers: { ...headers, 'content-type': 'application/octet-stream' },
        body: content,
        signal,
      });
      const { url } = JSON.parse(text) as { url?: string };
      if (!url) throw new Error('GitHub gave no address for the upload');
      return url;
    },

    async committed(name) {
      const ref = await unless([404], get<{ object: { sha: string } }>(`/git/ref/${refOf(name)}`));
      return ref && urlOf(name, ref.object.sha);
    },
    createBlob: (content, signal) =>
      create('blobs', { content: content.toString('base64'), encoding: 'base64' }, signal),
    createTree: (path, sha, signal) =>
      create('trees', { tree: [{ path, sha, mode: '100644', type: 'blob' }] }, signal),
    createCommit: (name, tree, signal) =>
      create(
        'commits',
        { message: `Attach ${name}`, tree, parents: [], author: AUTHOR, committer: AUTHOR },
        signal,
      ),
    async createRef(name, sha, signal) {
      await racing(create('refs', { ref: `refs/${refOf(name)}`, sha }, signal));
      return urlOf(name, sha);
    },
  };
}
