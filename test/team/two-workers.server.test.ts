import { execFileSync } from 'node:child_process';
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { beforeAll, describe, expect, inject, test } from 'vitest';
import { freePort } from '../../src/engine/ports.ts';
import { auditLines, testHome } from '../support/home.ts';
import { notesOf, screenshot, titlesOf } from '../support/notes.ts';
import { freshDatabase } from '../support/store.ts';

describe.skipIf(!inject('postgres'))('two homes on one Temporal service and one PostgreSQL', () => {
  let first;
  let second;
  let metrics;
  beforeAll(async () => {
    metrics = `127.0.0.1:${await freePort()}`;
    first = testHome({ ONCELY_DATABASE_URL: freshDatabase() });
    const { TEMPORAL_NAMESPACE, ONCELY_DATABASE_URL } = first.env;
    second = testHome({ TEMPORAL_NAMESPACE, ONCELY_DATABASE_URL, ONCELY_METRICS_ADDRESS: metrics });
    await Promise.all([first.run(['up']), second.run(['up'])]);
  });

  test('commands stay on their host', async () => {
    const { value } = await first.json(['exec', '--', 'sh', '-c', 'echo here']);
    expect(value.stdout).toBe('here\n');
    expect((await second.json(['show', value.id])).value).toMatchObject({ exitCode: 0, stdout: '' });
    expect((await second.json(['log', value.id])).value.error.message).toContain('another machine');
  });

  test("a reminder's command waits for its own host, while its other channels do not", async () => {
    const args = ['remind', 'Tea', '--in', '0s', '--to', 'inbox', '--run', 'cat > ran'];
    await first.run(['down']);
    const { id } = (await first.json(args, { env: { ONCELY_WORKER: 'off' } })).value;
    const states = async () =>
      (await second.json(['show', id])).value.deliveries.map(({ channel, state }) => `${channel} ${state}`);
    await expect.poll(states).toContain('inbox delivered');
    const handle = (await second.temporal()).workflow.getHandle(id);
    const pending = async () =>
      (await handle.describe()).raw.pendingActivities.map(
        ({ activityOptions }) => activityOptions.taskQueue.name,
      );
    await expect.poll(pending).toEqual([`oncely-host-${readFileSync(join(first.root, 'id'), 'utf8')}`]);
    expect((await first.json(['wait', id])).value.state).toBe('done');
    expect(readFileSync(join(first.cwd, 'ran'), 'utf8')).toBe('Tea');
  });

  test('a plan that is proposed on one is chosen on the other, and told once', async () => {
    const plan = async (home, ...args) => (await home.json(['plan', ...args, '--session', 'team'])).value;
    await plan(first, 'propose', first.write('a.md', '# Patch it'), first.write('b.md', '# Rewrite it'));
    await plan(second, 'choose', '2');
    const steps = await Promise.all([
      plan(first, 'step', '--step-id', '1'),
      plan(second, 'step', '--step-id', '2'),
    ]);
    expect(steps.flatMap(({ plan }) => plan?.title ?? [])).toEqual(['Rewrite it']);
  });

  test('a run that was started on one finishes on the other after the first is gone, attachment and log included', async () => {
    const shot = Buffer.concat([screenshot(), Buffer.alloc(2_500_000, 7)]);
    const titles = titlesOf('team', 3);
    const { value: started } = await first.json([
      'file',
      '--text',
      notesOf(titles),
      '--attach',
      first.write('shot.png', shot),
    ]);
    await first.kill('keeper', 'worker');
    rmSync(first.root, { recursive: true });

    const { value: run } = await second.json(['review', started.id, '--approve']);
    expect([run.totals.created, run.log.startsWith(second.root)]).toEqual([3, true]);
    expect(auditLines(run.log).map((line) => line.title ?? line.event)).toEqual(['start', ...titles, 'end']);
    const [{ attachments }] = (await second.json(['issues'])).value;
    expect(readFileSync(fileURLToPath(attachments[0].url)).equals(shot)).toBe(true);
  });

  test('a worker exports its effects and lateness to Prometheus', async () => {
    await second.run(['wait', (await second.json(['remind', 'Stretch', '--in', '1s'])).value.id]);
    const text = await (await fetch(`http://${metrics}/metrics`)).text();
    expect(text).toMatch(/^oncely_effects_total\{.*outcome="done".*\} 5$/m);
    expect(text).toMatch(/^oncely_reminder_lateness_milliseconds_count\{.*\} 2$/m);
  });

  test('a dump restores into a new database, where the same notes add nothing', async () => {
    const { bin } = inject('postgres');
    const restored = freshDatabase();
    const dump = execFileSync(join(bin, 'pg_dump'), ['--format=custom', second.env.ONCELY_DATABASE_URL]);
    execFileSync(join(bin, 'pg_restore'), ['--dbname', restored], { input: dump });
    const env = { ONCELY_DATABASE_URL: restored };
    const { value } = await second.json(['file', '--text', notesOf(titlesOf('team', 3)), '--yes'], { env });
    expect(value.totals.exists).toBe(3);
  });
});
