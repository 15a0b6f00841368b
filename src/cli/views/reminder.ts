import type { InboxEntry, Reminder } from '../../contracts/reminder.ts';
import { plural } from '../../contracts/text.ts';
import { indented, paragraphs, table } from '../layout.ts';

const DELIVERIES_LISTED = 10;

/**
 * Returns a formatter for times in a zone. The Swedish locale is used because it writes them as 2030-03-04 09:00:00.
 */
const createTimeFormatter = (timeZone?: string): ((time: string) => string) => {
  const format = new Intl.DateTimeFormat('sv', { timeZone, dateStyle: 'short', timeStyle: 'medium' });
  return (time) => format.format(new Date(time));
};

const remarks = ({ late, missed }: Pick<InboxEntry, 'late' | 'missed'>): string[] => [
  ...(late ? ['late'] : []),
  ...(missed > 0 ? [`${plural(missed, 'earlier time')} missed`] : []),
];

export function reminderView(reminder: Reminder): string {
  const { id, state, progress, summary, zone, next, paused, session, channels, deliveries, error } = reminder;
  const clock = createTimeFormatter(zone);
  const head = state === 'scheduled' ? (paused ? 'paused' : state) : `${state} (${progress})`;
  const rows = [
    ...(paused ? [] : next).map((time, index) => [index === 0 ? 'next' : 'then', `${clock(time)} ${zone}`]),
    ['to', channels.join(', ')],
    ...(session === null ? [] : [['session', session]]),
  ];
  const sent = deliveries
    .slice(-DELIVERIES_LISTED)
    .map((one) => [
      clock(one.dueAt),
      one.channel,
      one.state,
      [...remarks(one), one.reason, one.state === 'unconfirmed' && `key ${one.key}`]
        .filter(Boolean)
        .join('; '),
    ]);
  return paragraphs(
    `Reminder ${id} is ${head}: ${summary}\n${table(rows, '  ')}`,
    table(sent, '  '),
    error?.message,
  );
}

export function inboxView(entries: InboxEntry[]): string {
  const clock = createTimeFormatter();
  return entries
    .map((entry) => {
      const notes = [
        ...(entry.session === null ? [] : [`session ${entry.session}`]),
        ...remarks(entry),
        ...(entry.untrusted ? ['untrusted'] : []),
      ];
      const head = table([[clock(entry.dueAt), entry.reminder, notes.join('; ')]]);
      return `${head}\n${indented(entry.text)}`;
    })
    .join('\n');
}
