import { spawn } from 'node:child_process';
import type { Terminal } from './terminal.ts';

export function openInBrowser(url: string, terminal: Terminal): void {
  spawn(process.platform === 'darwin' ? 'open' : 'xdg-open', [url], { detached: true, stdio: 'ignore' })
    .on('error', () => terminal.note('Found no browser to open it in.'))
    .unref();
}
