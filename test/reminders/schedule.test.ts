import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseDuration } from '../../src/contracts/duration.ts';
import { begin, fire, pause, resume, snooze } from '../../src/contracts/reminder-state.ts';
import { latestOccurrence, upcoming } from '../../src/reminders/schedule/occurrences.ts';
import { readTiming } from '../../src/reminders/schedule/read-timing.ts';

const iso = (time) => new Date(time).toISOString().slice(0, 16);

async function times(timing, now, most = 4) {
  const schedule = await readTiming(timing, Date.parse(`${now}Z`));
  return upcoming(schedule, schedule.first, most).map(iso);
}

describe('across changes of the clocks', () => {
  test.each([
    ['America/New_York', '30 2 * * *', '2027-03-13T00:00', ['03-13T07:30', '03-14T07:00', '03-15T06:30']],
    ['America/New_York', '30 1 * * *', '2027-11-06T00:00', ['11-06T05:30', '11-07T05:30', '11-08T06:30']],
    ['Europe/Berlin', '*/20 2,3 28 3 *', '2027-03-27T00:00', ['03-28T01:00', '03-28T01:20', '03-28T01:40']],
    ['Europe/Berlin', '0 * * * *', '2027-10-30T22:30', ['10-30T23:00', '10-31T00:00', '10-31T02:00']],
    ['Australia/Lord_Howe', '15 2 * * *', '2027-10-01T00:00', ['10-01T15:45', '10-02T15:30', '10-03T15:15']],
    ['America/Santiago', '0 0 * * *', '2023-09-02T00:00', ['09-02T04:00', '09-03T04:00', '09-04T03:00']],
    ['Pacific/Apia', '0 9 * * *', '2011-12-29T00:00', ['12-29T19:00', '12-30T10:00', '12-30T19:00']],
  ])('%s fires "%s" once after a gap and once in a repeated hour', async (tz, cron, now, expected) => {
    expect((await times({ cron, tz }, now, 3)).map((time) => time.slice(5))).toEqual(expected);
  });

  test('days keep the time of day, and hours keep their length', async () => {
    const from = { at: '2027-03-27 09:00', tz: 'Europe/Berlin' };
    const now = '2027-03-01T00:00';
    expect(await times({ ...from, every: '1d' }, now, 2)).toEqual(['2027-03-27T08:00', '2027-03-28T07:00']);
    expect(await times({ ...from, every: '24h' }, now, 2)).toEqual(['2027-03-27T08:00', '2027-03-28T08:00']);
  });

  test('catching up counts what stepping through would', () => {
    const rule = fc.constantFrom(
      { cron: '*/20 * * * *' },
      { cron: '10,50 1-3 * * *' },
      { cron: '0 * * * sun' },
      { everyMs: 5_400_000 },
      { everyDays: 1 },
    );
    const change = fc.constantFrom(
      ['America/New_York', '2027-03-13'],
      ['America/New_York', '2027-11-06'],
      ['Australia/Lord_Howe', '2027-04-03'],
      ['Australia/Lord_Howe', '2027-10-02'],
      ['Asia/Kathmandu', '2027-01-02'],
    );
    fc.assert(
      fc.property(rule, change, fc.nat(1440), fc.nat(2880), (rule, [zone, day], start, minutes) => {
        const first = Date.parse(day) + start * 60_000;
        const [schedule, now] = [{ ...rule, zone, first }, first + minutes * 60_000];
        const all = upcoming({ ...schedule, until: now }, first, Infinity);
        expect(latestOccurrence(schedule, first, now)).toMatchObject({
          dueAt: all.at(-1),
          missed: all.length - 1,
        });
      }),
      { seed: 4, numRuns: 60 },
    );
  });
});

test('an interval stays aligned to its start after ten years off, and stops at its end', () => {
  const schedule = { zone: 'UTC', first: 500, everyMs: 1000 };
  expect(latestOccurrence(schedule, 500, 315_360_000_900)).toEqual({
    dueAt: 315_360_000_500,
    missed: 315_360_000,
    following: 315_360_001_500,
  });
  expect(latestOccurrence({ ...schedule, until: 3000 }, 500, 9000)).toEqual({
    dueAt: 2500,
    missed: 2,
    following: null,
  });
});

describe('a time as people write it', () => {
  const at = async (text) => (await times({ at: text, tz: 'America/New_York' }, '2027-03-13T03:00'))[0];

  test.each([
    ['tomorrow 9am', '2027-03-13T14:00'],
    [' Tomorrow at 9:30 PM ', '2027-03-14T02:30'],
    ['monday', '2027-03-15T13:00'],
    ['friday 11pm', '2027-03-13T04:00'],
    ['friday 9pm', '2027-03-20T01:00'],
    ['friday', '2027-03-19T13:00'],
    ['thursday 9am', '2027-03-18T13:00'],
    ['March 12 9pm', '2028-03-13T01:00'],
    ['next Monday', '2027-03-15T13:00'],
    ['Monday, 15 March', '2027-03-15T13:00'],
    ['tonight at midnight', '2027-03-13T05:00'],
    ['9.30pm', '2027-03-14T02:30'],
    ['22.30', '2027-03-13T03:30'],
    ['tomorrow at 3 in the afternoon', '2027-03-13T20:00'],
    ['at 5 April', '2027-04-05T13:00'],
    ['90 minutes', '2027-03-13T04:30'],
    ['in 2h', '2027-03-13T05:00'],
    ['9am', '2027-03-13T14:00'],
    ['in 2 hours', '2027-03-13T05:00'],
    ['noon UTC', '2027-03-13T12:00'],
    ['4 April 2027 17:00', '2027-04-04T21:00'],
    ['13.04.2027 10:00', '2027-04-13T14:00'],
    ['4/13/2027 10:00', '2027-04-13T14:00'],
    ['2027/04/03', '2027-04-03T13:00'],
    ['2027-04-03', '2027-04-03T13:00'],
    ['2027-04-03 9:30', '2027-04-03T13:30'],
    ['2027-04-03t09:00z', '2027-04-03T09:00'],
    ['2027-04-03T09:00:00+0530', '2027-04-03T03:30'],
    ['2027-11-07T01:30', '2027-11-07T05:30'],
  ])('"%s" is %s in UTC', async (text, expected) => expect(await at(text)).toBe(expected));

  test.each([
    ['03/04', 'ambiguous'],
    ['3.4.2028 9am', 'ambiguous'],
    ['03-04-2028', 'ambiguous'],
    ['2027-03-14T02:30', 'daylight saving'],
    ['sunday 2:30am', 'daylight saving'],
    ['2028-02-30', 'not on the calendar'],
    ['2020-01-01T00:00Z', 'in the past'],
    ['today 9am', 'in the past'],
    ['yesterday', 'in the past'],
    ['tomorrow 9am Berlin time', 'not a time'],
    ['last monday', 'in the past'],
    ['2027/13/04', 'not on the calendar'],
    ['Monday 16 March', 'does not fall on'],
    ['tomorrow at 3', 'am or pm'],
    ['21h', 'or a duration'],
    ['monday at midnight', 'both ends'],
    ['soon', 'not a time'],
  ])('"%s" is refused as %s', (text, cause) => expect(at(text)).rejects.toThrow(cause));
});

test.each([
  [{}, 'Say when'],
  [{ in: '1m', at: '9am' }, 'only one'],
  [{ in: '10' }, 'not a duration'],
  [{ in: '-5m' }, 'not a duration'],
  [{ in: '1:30' }, 'not a duration'],
  [{ in: '1 month' }, '--at'],
  [{ every: 'monday' }, '--cron'],
  [{ in: '1m', tz: 'BST' }, 'ambiguous'],
  [{ in: '1m', tz: 'est' }, 'ambiguous'],
  [{ in: '999999999w' }, '100 years'],
  [{ in: '1m', tz: 'Mars/Olympus' }, 'unknown time zone'],
  [{ in: '1m', count: 2 }, 'go with'],
  [{ every: '0s' }, 'at least 1s'],
  [{ every: '1h', until: '2020-01-01' }, 'before the first'],
  [{ cron: '61 * * * *' }, 'not a cron expression'],
  [{ cron: '2030-01-01T10:00:00' }, 'not a cron expression'],
  [{ cron: '0 0 30 2 *' }, 'no future date'],
])('%j is refused with its cause', (timing, cause) =>
  expect(times(timing, '2027-01-01T00:00')).rejects.toThrow(cause),
);

test('an end date includes its day', async () => {
  const timing = { cron: '0 18 * * *', tz: 'utc', until: '2027-01-02' };
  expect(await times(timing, '2027-01-01T00:00')).toEqual(['2027-01-01T18:00', '2027-01-02T18:00']);
});

test('a duration has many spellings', () => {
  const spellings = ['90m', '1h30m', '1.5H', ' 1 hour and 30 minutes ', '1h, 30 min', '5400s'];
  expect(new Set(spellings.map((text) => parseDuration(text)))).toEqual(new Set([5_400_000]));
});

test.each([
  [{ in: '1h30' }, '01T01:30'],
  [{ in: 'in 1,5 Hours' }, '01T01:30'],
  [{ in: 'half an hour' }, '01T00:30'],
  [{ in: 'an hour' }, '01T01:00'],
  [{ every: 'hourly' }, '01T01:00'],
  [{ at: '9am', tz: 'america/new york' }, '01T14:00'],
  [{ at: 'friday 10am', tz: 'Asia/Tokyo' }, '01T01:00'],
  [{ at: 'Jan 1 10am', tz: 'Asia/Tokyo' }, '01T01:00'],
  [{ at: '9am', tz: 'cet' }, '01T08:00'],
])('%j is read as people mean it', async (timing, expected) =>
  expect((await times(timing, '2027-01-01T00:00'))[0]).toBe(`2027-01-${expected}`),
);

test.each(['day', 'Daily'])('every "%s" keeps the time of day', async (every) =>
  expect(await readTiming({ every }, 0)).toMatchObject({ everyDays: 1 }),
);

describe('the course of a reminder', () => {
  const occurrence = { dueAt: 100, missed: 0, following: 200 };

  test('a snooze puts off what has not come, and repeats what has without counting it', () => {
    expect(snooze(begin(100), 50, 10).next).toBe(110);
    const again = snooze(fire(begin(100), occurrence, 2), 120, 10);
    expect(again.next).toBe(130);
    expect(fire(again, occurrence, 2)).toMatchObject({ next: 200, fired: 1 });
  });

  test('resuming skips what fell into the pause, unless it comes only once', () => {
    expect(resume(pause(begin(100)), 150, occurrence).next).toBe(200);
    expect(resume(pause(begin(100)), 50, occurrence).next).toBe(100);
    expect(resume(pause(begin(100)), 150).next).toBe(100);
  });
});
