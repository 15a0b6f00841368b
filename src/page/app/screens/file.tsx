import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { formatBytes } from '../../../contracts/limits.ts';
import { oneLine } from '../../../contracts/text.ts';
import { useSending } from '../answering.ts';
import { post } from '../api.ts';
import { useDraft } from '../draft.ts';
import { Button, Choices, Field, Form } from '../parts/form.tsx';
import { Alert } from '../parts/states.tsx';
import { useRequestId } from '../request-id.ts';
import { href } from '../route.ts';
import { useTitle } from '../title.ts';

const MEDIA = /\.(png|jpe?g|gif|webp|avif|heic|bmp|svg|mp4|mov|webm)$/i;

interface Chosen {
  file: File;
  use: 'read' | 'attach';
}

/**
 * The files that the user has added. They cannot go into sessionStorage, so they survive a change of screen but not a
 * reload.
 */
let chosen: Chosen[] = [];

export function FileScreen(): VNode {
  const [text, setText] = useDraft('notes');
  const to = useDraft('target');
  const [files, showFiles] = useState(chosen);
  const id = useRequestId(text, to[0], files);
  const { run, busy, error } = useSending();
  useTitle('File');

  function setFiles(next: Chosen[]): void {
    chosen = next;
    showFiles(next);
  }

  /**
   * Adds files to the form. A pasted screenshot's name is inserted into the notes at the cursor. The screenshot is
   * then attached to the issue that is made from that passage.
   */
  function add(added: File[], cursor?: HTMLTextAreaElement): void {
    for (const file of added) {
      const name = unusedName(file.name);
      setFiles([...chosen, { file: new File([file], name), use: MEDIA.test(name) ? 'attach' : 'read' }]);
      cursor?.setRangeText(`${name} `, cursor.selectionStart, cursor.selectionEnd, 'end');
    }
    if (cursor) setText(cursor.value);
  }

  useEffect(() => {
    const left = new AbortController();
    const take = (event: Event, data: DataTransfer | null): void => {
      if (!data?.files.length) return;
      // A word processor puts an image of the copied text on the clipboard too. Such a paste is treated as text.
      if (event.type === 'paste' && data.types.includes('text/plain') && data.types.includes('text/html'))
        return;
      event.preventDefault();
      const { target, type } = event;
      add([...data.files], type === 'paste' && target instanceof HTMLTextAreaElement ? target : undefined);
    };
    addEventListener('dragover', (event) => event.preventDefault(), left);
    addEventListener('drop', (event) => take(event, event.dataTransfer), left);
    addEventListener('paste', (event) => take(event, event.clipboardData), left);
    return () => left.abort();
  }, []);

  async function read(): Promise<void> {
    const form = new FormData();
    for (const [name, value] of Object.entries({ id, text, to: to[0] })) form.set(name, value);
    for (const { file, use } of files) form.append(`${use}[]`, file);
    if (!(await run(() => post('runs', form)))) return;
    setText(undefined);
    setFiles([]);
    location.hash = href('executions', id);
  }

  return (
    <>
      <h1>File notes</h1>
      <p class="quiet">oncely splits them into findings. Nothing is filed until you approve the review.</p>
      <Form onSubmit={read}>
        <Field
          label="Notes"
          draft={[text, setText]}
          rows={12}
          placeholder="Paste a review, a list or a table. Paste a screenshot where it belongs."
        />
        <label class="drop">
          <span>
            Drop documents and screenshots anywhere, or <u>choose files</u>
          </span>
          <input
            type="file"
            multiple
            onChange={({ currentTarget }) => {
              add([...(currentTarget.files ?? [])]);
              currentTarget.value = '';
            }}
          />
        </label>
        {files.length > 0 && (
          <ul class="rows" aria-label="Files">
            {files.map(({ file, use }, at) => (
              <li key={file.name}>
                <div>
                  <span class="what whole">{oneLine(file.name)}</span>
                  <span class="quiet">{formatBytes(file.size)}</span>
                  <Choices
                    names={['read', 'attach']}
                    chosen={use}
                    onChoose={(use) => setFiles(files.with(at, { file, use }))}
                  />
                  <Button onClick={() => setFiles(files.toSpliced(at, 1))}>Remove</Button>
                </div>
              </li>
            ))}
          </ul>
        )}
        <Alert text={error} />
        <div class="buttons">
          <Field label="Tracker" draft={to} placeholder="The project's own" />
          <Button primary disabled={busy || (!text.trim() && files.length === 0)}>
            {busy ? 'Reading…' : 'Read and review'}
          </Button>
        </div>
      </Form>
    </>
  );
}

/** Adds a number to a file name that is already taken. Browsers name every pasted screenshot image.png. */
function unusedName(wanted: string): string {
  for (let [name, count] = [wanted, 2]; ; name = wanted.replace(/(\.\w+)?$/, `-${count++}$1`))
    if (!chosen.some(({ file }) => file.name === name)) return name;
}
