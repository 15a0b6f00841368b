import { setImmediate } from 'node:timers/promises';
import {
  amendFinding,
  type FindingRecord,
  type FingerprintedFinding,
  readFindings,
} from '../store/findings.ts';
import type { Store } from '../store/store.ts';
import type { Tracker } from '../trackers/tracker.ts';
import { fingerprintsToLocate, planWrite } from './planned-write.ts';
import { similarAmong } from './similar.ts';

const AT_ONCE = 100;

/** Gives each finding what a reviewer needs: its default action, similar issues, and whether it holds a secret. */
export async function advise(store: Store, run: string, tracker: Tracker): Promise<void> {
  const similarTo = similarAmong(await tracker.texts());
  for (let after = 0; ; ) {
    const findings = (await readFindings(store, run, { after, limit: AT_ONCE })).map(
      ({ finding }) => finding,
    );
    if (findings.length === 0) return;
    after = findings.at(-1)?.index ?? after;
    const located = await tracker.locate(fingerprintsToLocate(findings));
    const advised = new Map<number, FindingRecord['advice']>();
    for (const finding of findings) {
      const plan = planWrite(finding, [], undefined, located);
      const secret = tracker.remote && plan.action !== 'none' ? await secretIn(finding) : undefined;
      advised.set(finding.index, { plan, secret, similar: similarTo(finding) });
      await setImmediate();
    }
    await store.atomically(async () => {
      for (const [index, advice] of advised) await amendFinding(store, run, index, { advice });
    });
  }
}

/** Looks at all of a finding that is posted, its footer included. */
export async function secretIn(finding: FingerprintedFinding): Promise<string | undefined> {
  const { title, text, heading, labels, milestone, source, place, attachments, missing = [] } = finding;
  const names = [...attachments.map(({ name }) => name), ...missing];
  const { findSecret } = await import('../trackers/text/secret-scan.ts');
  return findSecret([title, text, heading, ...labels, milestone, source, place, ...names].join('\n'));
}
