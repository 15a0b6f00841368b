import type { CommandRun } from '../contracts/command.ts';
import type { Kind } from '../contracts/execution.ts';
import type { IssueRun } from '../contracts/issue-run.ts';
import type { Plan } from '../contracts/plan.ts';
import type { Reminder } from '../contracts/reminder.ts';
import type { WebFetch } from '../contracts/web-fetch.ts';
import type { Work } from '../contracts/work.ts';
import { commandKind } from './command.ts';
import { issueRunKind } from './issue-run.ts';
import type { KindHandler } from './kind.ts';
import { planKind } from './plan.ts';
import { reminderKind } from './reminder.ts';
import { webFetchKind } from './web-fetch.ts';
import { workKind } from './work.ts';

/** An execution with the fields of its kind. Notify them apart by `kind`. */
export type AnyExecution = IssueRun | Reminder | Plan | CommandRun | WebFetch | Work;

export const KINDS: Record<Kind, KindHandler> = {
  issueRun: issueRunKind,
  reminder: reminderKind,
  plan: planKind,
  command: commandKind,
  webFetch: webFetchKind,
  work: workKind,
};
