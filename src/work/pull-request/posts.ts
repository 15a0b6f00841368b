/** What a work writes on its pull request: the description, and its answers to feedback. */
import { codeHostOf } from '../../code-hosts/open.ts';
import { digest } from '../../contracts/digest.ts';
import { shorten } from '../../contracts/text.ts';
import { linesOf, withClosedFence } from '../../trackers/text/body.ts';
import type { Tracker } from '../../trackers/tracker.ts';
import { buildDraft, identifyWrite, withoutSecrets } from '../issue-posts.ts';
import type { Amendment, StoredWork } from '../record.ts';

/** The description has four sections, which must fit in a pull request together. */
const SECTION_LENGTH = 11_000;

export async function openPullRequest(tracker: Tracker, work: StoredWork): Promise<Amendment> {
  const { branch: head, baseBranch, issue } = work.request;
  const { summary, diagnosis, planText } = work.details;
  const sections = {
    Change: summary,
    Verification: verificationOf(work),
    Diagnosis: diagnosis,
    Plan: planText,
  };
  const parts = [];
  for (const [name, words = ''] of Object.entries(sections)) {
    const text = await withoutSecrets(tracker, work, withClosedFence(shorten(words, SECTION_LENGTH)));
    if (text) parts.push(`## ${name}\n\n${demoted(text)}`);
  }
  const pullRequest = await codeHostOf(tracker)?.open(
    identifyWrite(work, 'pull'),
    { head, base: baseBranch ?? '', closes: issue.number },
    buildDraft(work, parts.join('\n\n'), false),
  );
  return { pullRequest, log: `Opened ${pullRequest?.url}` };
}

/** Its key names only the feedback, so that whichever work answers it, it is answered once. */
export async function answerFeedback(
  tracker: Tracker,
  work: StoredWork,
  { fingerprints }: { fingerprints: string[] },
): Promise<Amendment> {
  const { answered = [], pullRequest, summary } = work.details;
  if (!pullRequest) return {};
  const text = `${withClosedFence(await withoutSecrets(tracker, work, summary))}\n\n${await withoutSecrets(tracker, work, verificationOf(work))}`;
  await codeHostOf(tracker)?.answer(
    { key: digest('answer', pullRequest.number, fingerprints), author: work.execution.id },
    pullRequest.number,
    { ...buildDraft(work, text, false), fingerprints },
  );
  return {
    answered: [...answered, ...fingerprints],
    log: `Answered on ${pullRequest.url}`,
  };
}

function verificationOf({ request: { verify, reviewer, rounds }, details }: StoredWork): string {
  const { commit, verification } = details;
  const ran = verify
    ? `\`${verify}\` passed on ${commit}, in round ${verification?.rounds} of ${rounds}.`
    : `No verification was asked for. The branch is at ${commit}.`;
  return reviewer ? `${ran} A second agent reviewed the change, and has no objection.` : ran;
}

/** An agent's headings go below those of the sections. */
function demoted(text: string): string {
  const headings = linesOf(text).prose.filter((line) => /^#{1,2} /.test(line.text));
  return headings.reduceRight(
    (whole, { start }) => whole.slice(0, start) + whole.slice(start).replace(/^#+/, '###'),
    text,
  );
}
