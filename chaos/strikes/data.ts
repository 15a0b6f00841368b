/** Strikes at what the system has written down: the store, the disk and Temporal's workflows. */
import { setTimeout as sleep } from 'node:timers/promises';
import { Client, Connection } from '@temporalio/client';
import { WORKFLOW_KINDS } from '../../src/contracts/execution.ts';
import { sendSignal } from '../../src/processes/signal.ts';
import { listLive } from '../../src/store/executions.ts';
import type { Dice } from '../dice.ts';
import { takeTemporalDatabase } from '../histories.ts';
import type { Stage } from '../stage.ts';
import { EVERY_TABLE } from '../store-breaker.ts';
import { tail } from '../tail.ts';
import { until } from '../until.ts';
import { readyServer } from './processes.ts';
import { aimed, type Landing, maybeArrival, type Strike, WRITES } from './strike.ts';

const TABLES = ['ledger', 'findings', 'audit_lines', 'executions', 'deliveries', 'inbox', 'local_issues'];

let storeFaults = 0;

/** It has landed once a worker or a client has logged this fault's own error. */
export async function breakStore(stage: Stage, dice: Dice): Promise<Landing> {
  const message = `store fault ${++storeFaults}.`;
  const logs = stage.logs.map(tail);
  const felt = (): boolean => logs.some((gained) => gained().includes(message));
  const arrival = await maybeArrival(stage, dice, WRITES);
  await stage.breaker.fail(arrival && dice.percent(50) ? EVERY_TABLE : dice.pick(TABLES), message);
  const inside = arrival?.isOpen();
  void arrival?.pass();

  let landing: Landing = inside ? 'inside' : 'outside';
  if (!(await until(felt, 1000))) {
    await stage.breaker.fail(EVERY_TABLE, message);
    landing = (await until(felt, 2000)) ? 'outside' : 'missed';
  }
  await sleep(dice.between(0, 500));
  await stage.breaker.mend();
  return landing;
}

export async function fillDisk(stage: Stage, dice: Dice): Promise<Landing> {
  const landing = await aimed(stage, dice, async () => {
    stage.disk?.fill();
    return true;
  });
  await sleep(dice.between(500, 4000));
  stage.disk?.free();
  return landing;
}

/** The files go first, so that the next server cannot open them. */
export const loseTemporalDatabase: Strike = (stage, dice) =>
  aimed(stage, dice, async () => {
    const server = await readyServer(stage);
    if (!server || (await sendSignal(server, 'SIGSTOP')) !== 'sent') return false;
    takeTemporalDatabase(stage);
    await sendSignal(server, 'SIGKILL');
    return true;
  });

/** As in the Web UI. Where a receiver holds a request, it takes a workflow of that order. */
export async function terminateWorkflow(stage: Stage, dice: Dice): Promise<Landing> {
  const connection = Connection.lazy({ address: await stage.address() });
  const client = new Client({ connection });
  let isSender = false;
  const landing = await aimed(stage, dice, async (arrival) => {
    const live = [];
    for (const kind of WORKFLOW_KINDS) live.push(...(await listLive(stage.store, kind)));
    const senders = live.filter(({ id }) => id.split('-')[1] === arrival?.order);
    isSender = senders.length > 0;
    const victim = dice.pick(isSender ? senders : live);
    if (!victim) return false;
    try {
      await client.withDeadline(Date.now() + 2000, () => client.workflow.getHandle(victim.id).terminate());
    } catch (error) {
      // A call that got no answer may have landed all the same.
      if ((error as Error).name !== 'WorkflowNotFoundError') stage.struck.push(victim.id);
      return false;
    }
    stage.struck.push(victim.id);
    return true;
  });
  await connection.close();
  return landing === 'inside' && !isSender ? 'outside' : landing;
}
