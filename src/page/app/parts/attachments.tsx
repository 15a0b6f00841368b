import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { StagedFile } from '../../../contracts/issue.ts';
import { oneLine } from '../../../contracts/text.ts';
import { attachmentUrl } from '../api.ts';
import { Dialog } from './dialog.tsx';

const PICTURE = /\.(png|jpe?g|gif|webp|avif|bmp|svg)$/i;

/**
 * Shows attached images as thumbnails, and other files as download links. Images always go in an `img` element, where
 * an SVG cannot run scripts or load anything.
 */
export function Attachments({ files }: { files: StagedFile[] }): VNode | null {
  const [enlarged, setEnlarged] = useState<StagedFile>();
  const [broken, setBroken] = useState<string[]>([]);
  if (files.length === 0) return null;
  return (
    <div class="attachments">
      {files.map((file) =>
        PICTURE.test(file.name) && !broken.includes(file.sha256) ? (
          <button
            type="button"
            class="picture"
            key={file.sha256 + file.name}
            onClick={() => setEnlarged(file)}
          >
            <img
              src={attachmentUrl(file)}
              alt=""
              loading="lazy"
              onError={() => setBroken((known) => [...known, file.sha256])}
            />
            <span>{oneLine(file.name)}</span>
          </button>
        ) : (
          <a class="download" key={file.sha256 + file.name} href={attachmentUrl(file)} download>
            {oneLine(file.name)}
          </a>
        ),
      )}
      {enlarged && (
        <Dialog title={oneLine(enlarged.name)} wide onClose={() => setEnlarged(undefined)}>
          <img src={attachmentUrl(enlarged)} alt={oneLine(enlarged.name)} />
        </Dialog>
      )}
    </div>
  );
}
