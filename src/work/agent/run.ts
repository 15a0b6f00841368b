/** What came of one run of an agent. */
import { OncelyError } from '../../contracts/errors.ts';
import { oneLine, shorten } from '../../contracts/text.ts';
import type { Usage } from '../../contracts/work.ts';
import { OutputReader } from '../../processes/output.ts';
import type { Store } from '../../store/store.ts';
import { lastLineOf, readOutput } from '../commands.ts';
import { findAgentOf, type StoredWork, totalOf } from '../record.ts';
import type { Agent } from './agents.ts';
import { type AgentEvent, eventReader } from './events.ts';

export interface AgentRun {
  answer: string;
  /** Why it failed, if it did. */
  error?: string;
  usage?: Usage;
  /** It could not work now. Without `resetsAt` it did not say for how long. */
  limit?: { resetsAt?: number };
  /** It was stopped for writing nothing. */
  silent?: boolean;
  /** The disk did not take all of its output. */
  outputLost?: boolean;
}

/** With JSON's escapes it must still fit in a proposal. */
const ANSWER_BYTES = 100 * 1024;
/** EX_TEMPFAIL, by which any agent says "not now". */
const NOT_NOW = 75;
const AT_A_LIMIT = /hit your .{0,30}limit|usage limit|rate.?limit|too many requests/i;

export async function readAgentRun(
  store: Store,
  id: string,
  { output }: Agent,
  limitBytes = ANSWER_BYTES,
): Promise<AgentRun> {
  const { passed, how, exitCode, stdout, stderr, folder } = await readOutput(store, id, limitBytes);
  const events: AgentEvent[] = [];
  if (output) {
    const read = eventReader(output);
    for await (const { stream, bytes } of new OutputReader(folder.path).unread())
      if (stream === 'stdout') events.push(...read(bytes));
    events.push(...read(Buffer.from('\n')));
  } else {
    const cut =
      Buffer.byteLength(stdout) >= limitBytes ? `(The start is cut. See: oncely log ${id})\n\n` : '';
    events.push({ answer: cut + stdout.trim() });
  }

  const last = events.findLast(({ answer, error }) => (answer ?? error) !== undefined);
  const answer = events.findLast((event) => event.answer !== undefined)?.answer ?? '';
  const run = {
    answer: output ? shorten(answer.trim(), limitBytes).replaceAll('\0', '') : answer.replaceAll('\0', ''),
    usage: totalOf(events.flatMap(({ usage }) => usage ?? [])),
    outputLost: await folder.read('spilled'),
  };
  if (passed && !last?.error) return run;

  // Programs say "Not logged in" and the like on either stream.
  const plain = output ? (events.findLast(({ shown }) => shown)?.shown ?? '') : stdout;
  const said = last?.error || lastLineOf(stderr) || lastLineOf(plain);
  const words = `${last?.error ?? lastLineOf(plain)}\n${last?.error ? '' : lastLineOf(stderr)}`;
  const limits = events.flatMap(({ limit }) => limit ?? []);
  const silent = await folder.read('silent');
  // A program may wait for the reset by itself, and so fall silent.
  const saysLimit = silent ? AT_A_LIMIT.test(lastLineOf(stderr)) : exitCode && AT_A_LIMIT.test(words);
  const limited = exitCode === NOT_NOW || limits.length > 0 || saysLimit;
  return {
    ...run,
    error: `(${how})${said && `: ${shorten(oneLine(said), 300).replace(/\.$/, '')}`}`,
    silent: silent && !limited,
    ...(limited && {
      limit: {
        resetsAt: limits.findLast(({ resetsAt }) => resetsAt)?.resetsAt ?? (await resetIn(words, Date.now())),
      },
    }),
  };
}

/** Reads "resets 8pm (America/New_York)" and "try again at Sep 30th, 2026 8:54 PM". */
export async function resetIn(words: string, now: number): Promise<number | undefined> {
  const [, when, zone] =
    /(?:resets|try again)(?: at| on)? ([^(\n·]+?)\.?(?: \(([\w/+-]+)\).*)?$/im.exec(words) ?? [];
  if (!when) return undefined;
  const { readTiming } = await import('../../reminders/schedule/read-timing.ts');
  const timing = when.startsWith('in ') ? { in: when } : { at: when, tz: zone };
  // Such times are cut to the minute. One that has just passed must not be taken for tomorrow's.
  const slack = timing.at ? 60_000 : 0;
  return readTiming(timing, now - slack).then(
    ({ first }) => first + slack,
    () => undefined,
  );
}

/** Reads the answer of the agent that one of a work's commands ran. Throws as `requireAnswer` does. */
export async function readAnswer(store: Store, work: StoredWork, id: string): Promise<string> {
  return requireAnswer(await readAgentRun(store, id, findAgentOf(work, id) ?? work.request.agent), id);
}

/** Like `requireAnswer`, for a run that changes files. An agent that writes plain text may then give no answer. */
export function requireSuccess(run: AgentRun, agent: Agent, id: string): void {
  if (run.error || run.outputLost || agent.output) requireAnswer(run, id);
}

/** Gives the agent's answer. Throws if the agent failed, said nothing, or lost output to a full disk. */
export function requireAnswer({ answer, error, outputLost }: AgentRun, id: string): string {
  if (error) throw new OncelyError('work_failed', `The agent failed ${error}. See: oncely log ${id}`);
  if (outputLost) throw answerLost(id);
  if (!answer) throw new OncelyError('work_failed', `The agent gave no answer. See: oncely log ${id}`);
  return answer;
}

export function answerLost(id: string): OncelyError {
  return new OncelyError(
    'storage',
    `The disk was full, so the agent's answer is not whole. See: oncely log ${id}`,
  );
}
