/** What a work writes on its issue. Each write's key names the work and the post, so it is posted once. */
import { digest } from '../contracts/digest.ts';
import { FOOTER_START } from '../trackers/text/body.ts';
import type { Draft, Tracker, Write } from '../trackers/tracker.ts';
import type { StoredWork } from './record.ts';

export function writeOf({ execution }: StoredWork, ...name: unknown[]): Write {
  return { key: digest('work', execution.id, execution.createdAt, ...name), author: execution.id };
}

/** An agent may print anything that it has read, so words that look like a secret stay on this machine. */
async function quoted(tracker: Tracker, { execution }: StoredWork, words = ''): Promise<string> {
  const secret = tracker.remote
    ? await (await import('../trackers/text/secret-scan.ts')).findSecret(words)
    : undefined;
  return secret
    ? `_Left out, as it seems to hold a secret (${secret}). It is in the output of the work \`${execution.id}\`._`
    : words;
}

function draftOf({ execution, request }: StoredWork, text: string, about = ''): Draft {
  const footer = `${FOOTER_START} work \`${execution.id}\`${about}</sub>`;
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
  count: number,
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

/** A retry that ends otherwise gets a summary of its own. */
export async function postSummary(tracker: Tracker, work: StoredWork): Promise<void> {
  const { commit, verification } = work.details;
  const write = writeOf(work, 'summary', commit, verification?.passed);
  await tracker.comment(
    write,
    work.request.issue.number,
    draftOf(work, `## Closing Summary\n\n${await summaryOf(tracker, work)}`),
  );
}

export async function pullRequestDraft(tracker: Tracker, work: StoredWork): Promise<Draft> {
  return draftOf(work, await summaryOf(tracker, work), ` · for #${work.request.issue.number}`);
}

async function summaryOf(tracker: Tracker, work: StoredWork): Promise<string> {
  return `${await facts(tracker, work)}\n\n${await quoted(tracker, work, work.details.summary)}`;
}
