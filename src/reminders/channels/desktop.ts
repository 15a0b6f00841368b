import { escapeMarkup, printable, shorten } from '../../contracts/text.ts';
import { formatMessage, type OpenChannel } from './channel.ts';
import { restoreEnvironment, runProgram } from './program.ts';

const LENGTH = 1000;

/** The reminder's text is passed to this script as an argument, so it can never be run as AppleScript. */
const APPLE_SCRIPT = [
  'on run argv',
  'display notification (item 2 of argv) with title (item 1 of argv)',
  'end run',
];

function notifier(text: string): string[] {
  if (process.platform === 'darwin')
    return ['osascript', ...APPLE_SCRIPT.flatMap((line) => ['-e', line]), 'Reminder', text];
  // notify-send interprets backslash escapes, and the desktop interprets HTML-like markup, so both are escaped.
  const body = escapeMarkup(text.replaceAll('\\', '\\\\'));
  return ['notify-send', '--app-name=oncely', '--', 'Reminder', body];
}

export const desktopChannel: OpenChannel<'desktop'> = (_destination, { secrets }) => ({
  receiver: 'blind',
  timeoutMs: 10_000,
  send: (message, signal) =>
    runProgram(
      notifier(shorten(printable(formatMessage(message)), LENGTH)),
      { input: '', cwd: '/', env: restoreEnvironment(secrets) },
      signal,
    ),
});
