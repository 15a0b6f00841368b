import { openAsBlob } from 'node:fs';
import type { StagedFile } from '../../contracts/issue.ts';
import { formatBytes } from '../../contracts/limits.ts';
import { oneLine } from '../../contracts/text.ts';
import { stagedPath } from '../../store/staged.ts';
import type { Shown } from '../text/compose.ts';
import type { Draft } from '../tracker.ts';
import { type Asset, Refusal, type UploadTarget } from './api.ts';
import { type Connection, FOR_THIS_RUN } from './connection.ts';
import { uploadName } from './upload-names.ts';
import { ensure, removeOnce } from './write-once.ts';

/** An upload's deadline grows with its size, as if the line did 1 Mbit/s. */
const BYTES_PER_MS = 125;

export interface Uploaded {
  shown: Shown[];
  refused: StagedFile[];
  warnings: string[];
}

/** Uploads each attachment for issue `number`, unless it is there. */
export async function uploadAll(
  connection: Connection,
  number: number,
  files: Draft['attachments'],
  author: string,
): Promise<Uploaded> {
  const uploaded: Uploaded = { shown: [], refused: [], warnings: [] };
  for (const { fingerprint, ...file } of files) {
    if (uploaded.shown.some((other) => other.fingerprint === fingerprint)) continue;
    try {
      const { url } = await upload(connection, number, file, author);
      uploaded.shown.push({ name: file.name, fingerprint, url });
    } catch (error) {
      if (!(error instanceof Refusal) || error.status === 401) throw error;
      uploaded.shown.push({ name: file.name, fingerprint });
      uploaded.refused.push(file);
      uploaded.warnings.push(`${oneLine(file.name)} was not attached, and stays staged. ${error.message}`);
    }
  }
  return uploaded;
}

async function upload(
  connection: Connection,
  number: number,
  file: StagedFile,
  author: string,
): Promise<Asset> {
  const { api, notes, store, service } = connection;
  // A server that cuts a large upload off gives no answer, which would be a doubt.
  const limit = api.uploadLimit && (await notes.recall(`${FOR_THIS_RUN}upload-limit`, api.uploadLimit));
  if (limit !== undefined && file.size > limit) {
    const rule = limit > 0 ? `files of up to ${formatBytes(limit)}` : 'no attachments';
    throw new Refusal('tracker_refused', `This ${service.name} takes ${rule}.`, 413);
  }

  let uploadTarget = await uploadTargetOf(connection, number, author);
  const name = uploadName(file);
  const namesakes = (): Asset[] =>
    uploadTarget.assets.filter((asset) => asset.name === name).sort((a, b) => a.id - b.id);
  const whole = (): Asset | undefined => namesakes().find(({ broken }) => !broken);
  const there = whole();
  if (there) return there;

  return ensure(connection, {
    name: `upload/${uploadTarget.id}/${name}`,
    author,
    extraMs: Math.ceil(file.size / BYTES_PER_MS),
    async find() {
      uploadTarget = await uploadTargetOf(connection, number, author);
      return whole();
    },
    async send(signal) {
      for (const { id } of namesakes()) {
        await removeOnce(connection, `asset/${id}`, (signal) => api.deleteAsset(uploadTarget, id, signal));
      }
      const path = await stagedPath(store, file);
      const { fileTypeFromFile } = await import('file-type');
      const type = (await fileTypeFromFile(path))?.mime ?? 'application/octet-stream';
      return api.upload(uploadTarget, name, await openAsBlob(path, { type }), signal);
    },
  });
}

async function uploadTargetOf(connection: Connection, number: number, author: string): Promise<UploadTarget> {
  const { uploadTarget, createUploadTarget } = connection.api;
  const there = await uploadTarget(number);
  if (there) return there;
  if (!createUploadTarget) throw new Refusal('tracker_refused', `Issue ${number} takes no attachments.`, 404);
  return ensure(connection, {
    name: 'shelf',
    author,
    send: createUploadTarget,
    find: () => uploadTarget(number),
  });
}
