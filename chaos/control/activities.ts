/** Each effect as Temporal's manual would have it: one activity, and an idempotency key where the receiver takes one. */
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, openAsBlob } from 'node:fs';
import { appendFile, readFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { ApplicationFailure, cancellationSignal } from '@temporalio/activity';
import { logPath } from '../../src/filing/writing/audit-log.ts';
import { addToInbox, takeFromInbox } from '../../src/store/inbox.ts';
import { type LocalIssue, LocalIssues } from '../../src/store/local-issues.ts';
import { stage } from '../../src/store/staged.ts';
import type { Store } from '../../src/store/store.ts';
import { TIMEOUTS } from '../verbs.ts';

interface Message {
  key: string;
  text: string;
  dueAt: string;
}

export interface Activities {
  createIssue(to: string, title: string): Promise<number>;
  attach(to: string, issue: number, picture: string): Promise<void>;
  comment(to: string, issue: number, body: string): Promise<void>;
  change(to: string, issue: number, fields: Partial<Pick<LocalIssue, 'state' | 'body'>>): Promise<void>;
  log(run: string, line: object): Promise<void>;
  post(url: string, message: Message): Promise<void>;
  get(url: string): Promise<string>;
  putInInbox(session: string, message: Message): Promise<void>;
  takeFromInbox(session: string): Promise<string[]>;
  /** Gives its output. */
  run(command: string[], options?: { cwd?: string; env?: object; timeoutMs?: number }): Promise<string>;
  checkOut(branch: string): Promise<string>;
  commit(worktree: string, message: string): Promise<void>;
}

async function request(url: string, init: RequestInit = {}): Promise<string> {
  const reply = await fetch(url, { ...init, signal: AbortSignal.timeout(TIMEOUTS.requestMs) });
  if (!reply.ok) throw new Error(`${url} answered ${reply.status}`);
  return reply.text();
}

function gitea(to: string, method: string, path: string, body: object): Promise<string> {
  const url = to.replace(/^gitea:(.*)(\/[^/]+\/[^/]+)$/, '$1/api/v1/repos$2/issues') + path;
  const authorization = `token ${process.env.GITEA_TOKEN}`;
  return body instanceof FormData
    ? request(url, { method, headers: { authorization }, body })
    : request(url, {
        method,
        headers: { authorization, 'content-type': 'application/json' },
        body: JSON.stringify(body),
      });
}

/** The local tracker and the inbox are the same tables as oncely's, written without its ledger. */
export function createActivities(store: Store, project: string): Activities {
  const git = (cwd: string, ...args: string[]): string =>
    execFileSync('git', args, { cwd, encoding: 'utf8' });
  const local = new LocalIssues(store, 'local');
  const change = (number: number, how: (issue: LocalIssue) => Promise<Partial<LocalIssue>>): Promise<void> =>
    store.atomically(async () => {
      for (const issue of await local.read(number)) await local.save({ ...issue, ...(await how(issue)) });
    });

  return {
    async createIssue(to, title) {
      if (to !== 'local') return JSON.parse(await gitea(to, 'POST', '', { title })).number;
      return store.atomically(async () => {
        const number = await local.nextNumber();
        const empty = { body: '', labels: [], assignees: [], milestone: null, attachments: [] };
        await local.save({ number, title, state: 'open', ...empty });
        return number;
      });
    },

    async attach(to, issue, picture) {
      if (to === 'local') {
        const file = await stage(store, `issue ${issue}`, basename(picture), [await readFile(picture)]);
        return change(issue, async ({ attachments }) => ({ attachments: [...attachments, file] }));
      }
      const form = new FormData();
      form.set('attachment', await openAsBlob(picture), basename(picture));
      await gitea(to, 'POST', `/${issue}/assets`, form);
    },

    async comment(to, issue, body) {
      await (to === 'local'
        ? local.addComment(issue, body)
        : gitea(to, 'POST', `/${issue}/comments`, { body }));
    },

    async change(to, issue, fields) {
      await (to === 'local' ? change(issue, async () => fields) : gitea(to, 'PATCH', `/${issue}`, fields));
    },

    log: (run, line) => appendFile(logPath(store.home, run), `${JSON.stringify(line)}\n`),

    async post(url, message) {
      await request(url, {
        method: 'POST',
        headers: { 'idempotency-key': message.key },
        body: JSON.stringify(message),
      });
    },

    get: (url) => request(url),

    putInInbox(session, message) {
      const timing = { deliveredAt: new Date().toISOString(), late: false, missed: 0 };
      return addToInbox(store, { ...message, ...timing, session, reminder: message.key, kind: 'reminder' });
    },

    takeFromInbox: async (session) =>
      (await store.atomically(() => takeFromInbox(store, session))).map(({ text }) => text),

    async run([program = '', ...args], { cwd = project, env = {}, timeoutMs } = {}) {
      const child = spawn(program, args, {
        cwd,
        env: { ...process.env, ...env },
        stdio: ['ignore', 'pipe', 'ignore'],
        detached: true,
      });
      let output = '';
      child.stdout.on('data', (bytes) => {
        output += bytes;
      });
      const late = new AbortController();
      if (timeoutMs) setTimeout(() => late.abort(), timeoutMs);
      const signal = AbortSignal.any([cancellationSignal(), late.signal]);
      await once(child, 'close', { signal }).catch(async () => {
        // Its group: a pipe that is still open shows that a member lives, so the number is not yet anybody else's.
        for (const name of ['SIGTERM', 'SIGKILL']) {
          if (child.pid && child.stdout.readable) process.kill(-child.pid, name);
          await sleep(TIMEOUTS.graceMs);
        }
        cancellationSignal().throwIfAborted();
        throw ApplicationFailure.nonRetryable('It timed out.');
      });
      return output;
    },

    async checkOut(branch) {
      const worktree = join(store.home.root, branch);
      if (!existsSync(worktree)) git(project, 'worktree', 'add', '--quiet', '-B', branch, worktree);
      return worktree;
    },

    async commit(worktree, message) {
      git(worktree, 'add', '--all');
      if (git(worktree, 'status', '--porcelain')) git(worktree, 'commit', '--message', message);
    },
  };
}
