/** What the SDK says of everything in a home. `--json` prints the same values. */
export async function answersOf(oncely) {
  const shown = {};
  for (const { id } of await oncely.list()) shown[id] = await oncely.show(id);
  // It counts the last 24 hours, so it depends on the day of the test.
  for (const execution of Object.values(shown)) if (execution.kind === 'watch') delete execution.used;
  let log = '';
  for await (const { bytes } of oncely.log('run-done')) log += Buffer.from(bytes);
  const answers = {
    shown,
    log,
    issues: await oncely.issues({ to: 'local' }),
    issue: await oncely.issue(1, { to: 'local' }),
    inbox: await oncely.inbox(),
    plan: await oncely.plan('chosen').status(),
  };
  return JSON.parse(JSON.stringify(answers));
}
