/** What `oncely work` writes on its pull request: the description, and its answers to feedback. */
import { codeHostOf } from '../../code-hosts/open.ts';
import { digest } from '../../contracts/digest.ts';
import { shorten } from '../../contracts/text.ts';
import { splitOutsideCode, withClosedFence } from '../../trackers/text/body.ts';
import type { Tracker } from '../../trackers/tracker.ts';
import { buildDraft, identifyWrite, withoutSecrets } from '../issue-posts.ts';
import type { Amendment, StoredWork } from '../record.ts';

/** Each of the description's four sections is cut to this length, so that together they fit in a pull request. */
const SECTION_LENGTH = 11_000;

export async function openPullRequest(tracker: Tracker, work: StoredWork): Promise<Amendment> {
  const { branch: head, baseBranch, issue } = work.request;
  const { summary, diagnosis, planText } = work.details;
  const sections = {
    Change: summary,
    Verification: describeVerification(work),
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

/**
 * Posts the agent's answer on the pull request. The idempotency key depends only on the pull request and the feedback.
 * So even two separate runs of `oncely work` never answer the same feedback twice.
 */
export async function answerFeedback(
  tracker: Tracker,
  work: StoredWork,
  { fingerprints }: { fingerprints: string[] },
): Promise<Amendment> {
  const { answered = [], pullRequest, summary } = work.details;
  if (!pullRequest) return {};
  const text = `${withClosedFence(await withoutSecrets(tracker, work, summary))}\n\n${await withoutSecrets(tracker, work, describeVerification(work))}`;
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

function describeVerification({ request: { verify, reviewer, rounds }, details }: StoredWork): string {
  const { commit, verification } = details;
  const ran = verify
    ? `\`${verify}\` passed on ${commit}, in round ${verification?.rounds} of ${rounds}.`
    : `No verification was asked for. The branch is at ${commit}.`;
  return reviewer ? `${ran} A second agent reviewed the change, and has no objection.` : ran;
}

/** Turns an agent's `#` and `##` headings into `###`, so that they nest under the description's own sections. */
function demoted(text: string): string {
  const headings = splitOutsideCode(text).prose.filter((line) => /^#{1,2} /.test(line.text));
  return headings.reduceRight(
    (whole, { start }) => whole.slice(0, start) + whole.slice(start).replace(/^#+/, '###'),
    text,
  );
}
