/** What the workload asks of the system under test. A client may repeat any of these with the same words. */
import type { Problem, State } from '../src/contracts/index.ts';

export interface Filing {
  id: string;
  findings: { title: string; picture?: string }[];
  /** `local`, or a repository on Gitea as oncely spells it. */
  to: string;
  review: boolean;
}

export interface Reminding {
  id: string;
  text: string;
  inMs: number;
  /** How often it comes, a second apart. */
  count: number;
  /** Whose inbox gets it. */
  session: string;
  webhook?: string;
  idempotent?: boolean;
  run?: string[];
}

export interface Running {
  id: string;
  command: string[];
  timeoutMs?: number;
}

export interface Working {
  id: string;
  issue: number;
  title: string;
  to: string;
  agent: string[];
  verify: string;
}

export interface Ending {
  state: State;
  error?: Problem;
  /** The channels whose delivery is reported as unconfirmed. */
  unconfirmed: string[];
}

/** A verb that starts something returns as soon as that is acknowledged. */
export interface Verbs {
  file(request: Filing): Promise<void>;
  remind(request: Reminding): Promise<void>;
  exec(request: Running): Promise<void>;
  fetch(request: { id: string; url: string }): Promise<void>;
  work(request: Working): Promise<void>;
  select(request: { session: string; on: boolean }): Promise<void>;
  /** Gives all that the step is told. */
  step(request: { session: string; id: string }): Promise<string>;
  /** Approves a run, or chooses a work's plan, once it waits. */
  approve(request: { id: string }): Promise<void>;
  cancel(request: { id: string }): Promise<void>;
  /** Gives a run's first issue number, or a fetch's page. */
  wait(request: { id: string }): Promise<number | string | undefined>;
  /** Only reads: it must mend nothing. */
  endings(request: object): Promise<Record<string, Ending>>;
}

/** These ask for a retry, as a person would: the receiver was out of reach, and nothing is in doubt. */
export function isWorthRetrying({ state, error }: Pick<Ending, 'state' | 'error'>, id: string): boolean {
  const passing = error?.code === 'unreachable' || error?.code === 'http_status';
  return state === 'failed' && passing && /^(run|fetch)-/.test(id);
}

/** Short enough for a delay or a freeze to outlast them. */
export const TIMEOUTS = { requestMs: 3000, settleMs: 2000, graceMs: 500 };
