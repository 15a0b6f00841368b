/**
 * Reads the result of one run of an agent from its stored output: the answer, the cost, and any error or usage limit.
 */
import { OncelyError } from '../../contracts/errors.ts';
import { oneLine, shorten } from '../../contracts/text.ts';
import type { Usage } from '../../contracts/work.ts';
import { OutputReader } from '../../processes/output.ts';
import type { Store } from '../../store/store.ts';
import { lastLine, readOutput } from '../commands.ts';
import { findCommandAgent, type StoredWork, sumUsage } from '../record.ts';
import type { Agent } from './agents.ts';
import { type AgentEvent, eventReader } from './events.ts';

export interface AgentRun {
  answer: string;
  /** Why the agent failed, if it did. */
  error?: string;
  usage?: Usage;
  /** The agent hit a usage limit. `resetsAt` is when the limit ends, if the agent said so. */
  limit?: { resetsAt?: number };
  /** The agent was stopped since it wrote no output for too long. */
  silent?: boolean;
  /** Some of the agent's output was lost because the disk was full. */
  outputLost?: boolean;
}

/** An answer is cut to this size, so that it still fits in a plan proposal after JSON escaping. */
const ANSWER_BYTES = 100 * 1024;
/** The exit status EX_TEMPFAIL. Any agent can exit with it to be tried again later, as after a usage limit. */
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
    usage: sumUsage(events.flatMap(({ usage }) => usage ?? [])),
    outputLost: await folder.read('spilled'),
  };
  if (passed && !last?.error) return run;

  // Agents print errors such as "Not logged in" on either stdout or stderr, so both are searched.
  const plain = output ? (events.findLast(({ shown }) => shown)?.shown ?? '') : stdout;
  const said = last?.error || lastLine(stderr) || lastLine(plain);
  const words = `${last?.error ?? lastLine(plain)}\n${last?.error ? '' : lastLine(stderr)}`;
  const limits = events.flatMap(({ limit }) => limit ?? []);
  const silent = await folder.read('silent');
  // An agent may wait out a usage limit by itself and write nothing meanwhile, so a silent run can also mean a limit.
  const saysLimit = silent ? AT_A_LIMIT.test(lastLine(stderr)) : exitCode && AT_A_LIMIT.test(words);
  const limited = exitCode === NOT_NOW || limits.length > 0 || saysLimit;
  return {
    ...run,
    error: `(${how})${said && `: ${shorten(oneLine(said), 300).replace(/\.$/, '')}`}`,
    silent: silent && !limited,
    ...(limited && {
      limit: {
        resetsAt:
          limits.findLast(({ resetsAt }) => resetsAt)?.resetsAt ?? (await parseResetTime(words, Date.now())),
      },
    }),
  };
}

/**
 * Parses the end of a usage limit from words such as "resets 8pm (America/New_York)" or "try again at Sep 30th, 2026
 * 8:54 PM".
 */
export async function parseResetTime(words: string, now: number): Promise<number | undefined> {
  const [, when, zone] =
    /(?:resets|try again)(?: at| on)? ([^(\n·]+?)\.?(?: \(([\w/+-]+)\).*)?$/im.exec(words) ?? [];
  if (!when) return undefined;
  const { readTiming } = await import('../../reminders/schedule/read-timing.ts');
  const timing = when.startsWith('in ') ? { in: when } : { at: when, tz: zone };
  // Agents say when their usage limit resets, rounded down to the minute. That time may have just passed, and would
  // then be read as tomorrow's. So it is parsed as if the clock were a minute earlier, and a minute is added to the
  // result.
  const slack = timing.at ? 60_000 : 0;
  return readTiming(timing, now - slack).then(
    ({ first }) => first + slack,
    () => undefined,
  );
}

/** Reads the agent's answer from the output of the command `id`. Throws if the agent failed or gave no answer. */
export async function readAnswer(store: Store, work: StoredWork, id: string): Promise<string> {
  return requireAnswer(await readAgentRun(store, id, findCommandAgent(work, id) ?? work.request.agent), id);
}

/**
 * Throws if an agent that was asked to change files has failed. If the agent's output is plain text, an empty answer
 * is accepted, since the changed files are its result.
 */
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
