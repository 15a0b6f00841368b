/** A work's story as text, with the output of each command after the line that began it. */
import type { Execution } from '../contracts/execution.ts';
import { printable } from '../contracts/text.ts';
import { CommandFolder } from '../processes/command-folder.ts';
import { OutputReader } from '../processes/output.ts';
import type { Store } from '../store/store.ts';
import { eventReader } from './agent/events.ts';
import { findAgentOf, type StoredWork } from './record.ts';

const line = (at: string, text: string): string =>
  `${new Date(at).toLocaleString('sv')}  ${printable(text).replaceAll('\n', '\n    ')}\n`;

/** Remembers its place, so that a follower can ask again for what is new. */
export class StoryReader {
  readonly #store: Store;
  #told = 0;
  /** The output of the latest command. */
  #output: (() => AsyncIterable<string>) | undefined;
  #midLine = false;

  constructor(store: Store) {
    this.#store = store;
  }

  /** With `last`, it ends with how the work stands. */
  async *unread(work: StoredWork, last: boolean): AsyncIterable<string> {
    const { story = [] } = work.details;
    for (; ; this.#told++) {
      for await (const text of this.#output?.() ?? []) if (text) yield this.#indented(printable(text));
      const event = story[this.#told];
      if (!event) break;
      yield this.#onItsOwn(line(event.at, event.warning ? `Warning: ${event.text}` : event.text));
      if (event.command) this.#output = this.#readOutput(work, event.command);
    }
    if (last) yield this.#onItsOwn(standingOf(work.execution));
  }

  #readOutput(work: StoredWork, command: string): () => AsyncIterable<string> {
    const reader = new OutputReader(CommandFolder.of(this.#store.home.root, command, 0).path);
    const format = findAgentOf(work, command)?.output;
    const eventsIn = format && eventReader(format);
    const decoders = { stdout: new TextDecoder(), stderr: new TextDecoder() };
    return async function* () {
      for await (const { stream, bytes } of reader.unread()) {
        if (eventsIn && stream === 'stdout')
          yield* eventsIn(bytes).map(({ shown }) => (shown ? `${shown}\n` : ''));
        else yield decoders[stream].decode(bytes, { stream: true });
      }
    };
  }

  #indented(text: string): string {
    const indented = (this.#midLine ? '' : '    ') + text.replace(/\n(?!$)/g, '\n    ');
    this.#midLine = !text.endsWith('\n');
    return indented;
  }

  #onItsOwn(text: string): string {
    const before = this.#midLine ? '\n' : '';
    this.#midLine = false;
    return before + text;
  }
}

const standingOf = ({ updatedAt, state, progress, error }: Execution): string =>
  line(updatedAt, [`${state}: ${progress}`, error?.message].filter(Boolean).join('\n'));
