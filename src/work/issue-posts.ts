/** What a work writes on its issue and its pull request. Each write's key names the work and the post, so it is posted once. */
import { codeHostOf } from '../code-hosts/open.ts';
import { digest } from '../contracts/digest.ts';
import { shorten } from '../contracts/text.ts';
import { FOOTER_START, splitOutsideCode, withClosedFence } from '../trackers/text/body.ts';
import { HELD_SECRET } from '../trackers/text/held-secrets.ts';
import type { Tracker } from '../trackers/tracker.ts';
import type { Draft, Write } from '../trackers/write.ts';
import type { Amendment, StoredWork } from './record.ts';

/** Four of these fit in the text of a pull request. */
const SECTION_LENGTH = 11_000;

export function writeOf({ execution }: StoredWork, ...name: unknown[]): Write {
  return { key: digest('work', execution.id, execution.createdAt, ...name), author: execution.id };
}

/** An agent may print anything that it has read, so words that look like a secret stay on this machine. */
export async function quoted(tracker: Tracker, { execution }: StoredWork, words = ''): Promise<string> {
  if (!tracker.remote) return words;
  const { findSecret } = await import('../trackers/text/secret-scan.ts');
  const secret = tracker.heldSecrets?.areIn(words) ? HELD_SECRET : findSecret(words);
  return secret
    ? `_Left out, as it seems to hold a secret (${secret}). It is in the output of the work \`${execution.id}\`._`
    : words;
}

export function draftOf({ execution, request, details }: StoredWork, text: string, onIssue = true): Draft {
  // In the text, a link to the tracker would be made inert.
  const pull = onIssue && details.pullRequest;
  const link = pull ? ` · [pull request #${pull.number}](${pull.url})` : '';
  const footer = `${FOOTER_START} work \`${execution.id}\`${link}</sub>`;
  return {
    title: request.issue.title,
    text,
    footer,
    labels: [],
    assignees: [],
    attachments: [],
    fingerprints: [],
    liveMentions: false,
  };
}

async function facts(tracker: Tracker, work: StoredWork): Promise<string> {
  const { request, details } = work;
  const { plan, commit, verification, pullRequest } = details;
  const verified =
    verification &&
    `${verification.passed ? 'passed' : 'failed'} in round ${verification.rounds} of ${request.rounds}`;
  const rows = {
    Branch: `\`${request.branch}\``,
    Plan: plan && (await quoted(tracker, work, plan)),
    Commit: commit,
    Verification: verified ?? (commit && !request.verify && 'none was asked for'),
    'Pull request': pullRequest?.url,
  };
  return Object.entries(rows)
    .flatMap(([name, value]) => (value ? `- ${name}: ${value}` : []))
    .join('\n');
}

export async function postStatus(
  tracker: Tracker,
  work: StoredWork,
  phase: string,
  count: number | string,
): Promise<void> {
  const text = `- Phase: ${phase}\n${await facts(tracker, work)}`;
  await tracker.setStatus(
    writeOf(work, 'status', work.round, count),
    work.request.issue.number,
    draftOf(work, text),
  );
}

export async function postDiagnosis(tracker: Tracker, work: StoredWork): Promise<void> {
  const text = `## Diagnosis\n\n${await quoted(tracker, work, work.details.diagnosis)}`;
  await tracker.comment(writeOf(work, 'diagnosis'), work.request.issue.number, draftOf(work, text));
}

/** A retry that ends otherwise gets a summary of its own. A follow-up is told on the pull request. */
export async function postSummary(tracker: Tracker, work: StoredWork): Promise<void> {
  const { commit, verification, summary, followUps } = work.details;
  if (followUps || work.request.continues) return;
  const text = `## Closing Summary\n\n${await facts(tracker, work)}\n\n${await quoted(tracker, work, summary)}`;
  const write = writeOf(work, 'summary', commit, verification?.passed);
  await tracker.comment(write, work.request.issue.number, draftOf(work, text));
}

export async function openPullRequest(tracker: Tracker, work: StoredWork): Promise<Amendment> {
  const { branch: head, baseBranch, issue } = work.request;
  const { summary, diagnosis, planText, pullRequest: there } = work.details;
  if (there) return {};
  const sections = {
    Change: summary,
    Verification: verificationOf(work),
    Diagnosis: diagnosis,
    Plan: planText,
  };
  const parts = [];
  for (const [name, words = ''] of Object.entries(sections)) {
    const text = await quoted(tracker, work, withClosedFence(shorten(words, SECTION_LENGTH)));
    if (text) parts.push(`## ${name}\n\n${demoted(text)}`);
  }
  const pullRequest = await codeHostOf(tracker)?.open(
    writeOf(work, 'pull'),
    { head, base: baseBranch ?? '', closes: issue.number },
    draftOf(work, parts.join('\n\n'), false),
  );
  return { pullRequest, tell: `Opened ${pullRequest?.url}` };
}

/** Its key names only the feedback, so that whichever work answers it, it is answered once. */
export async function answerFeedback(tracker: Tracker, work: StoredWork): Promise<Amendment> {
  const { answering, answered = [], pullRequest, summary } = work.details;
  if (!answering || !pullRequest) return {};
  const { fingerprints } = answering;
  const text = `${withClosedFence(await quoted(tracker, work, summary))}\n\n${await quoted(tracker, work, verificationOf(work))}`;
  await codeHostOf(tracker)?.answer(
    { key: digest('answer', pullRequest.number, fingerprints), author: work.execution.id },
    pullRequest.number,
    { ...draftOf(work, text, false), fingerprints },
  );
  return {
    answering: undefined,
    answered: [...answered, ...fingerprints],
    tell: `Answered on ${pullRequest.url}`,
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
  const headings = splitOutsideCode(text).prose.filter((line) => /^#{1,2} /.test(line.text));
  return headings.reduceRight(
    (whole, { start }) => whole.slice(0, start) + whole.slice(start).replace(/^#+/, '###'),
    text,
  );
}
