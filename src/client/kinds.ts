import type { Kind } from '../contracts/execution.ts';
import { command } from './command.ts';
import { effect } from './effect.ts';
import { issueRun } from './issue-run.ts';
import type { KindHandler } from './kind.ts';
import { plan } from './plan.ts';
import { reminder } from './reminder.ts';
import { watch } from './watch.ts';
import { webFetch } from './web-fetch.ts';
import { work } from './work.ts';

export const KINDS = { issueRun, reminder, plan, command, webFetch, work, watch, effect } satisfies Record<
  Kind,
  KindHandler
>;

type AnyKind = (typeof KINDS)[Kind];

/** An execution of any kind, with that kind's own fields. Check `kind` to narrow the type. */
export type AnyExecution = Awaited<ReturnType<AnyKind['present']>>;

type AllOf<Union> = (Union extends unknown ? (each: Union) => void : never) extends (all: infer All) => void
  ? All
  : never;

/** The SDK methods of all kinds of execution, as one type. */
export type KindVerbs = AllOf<ReturnType<AnyKind['verbs']>>;
