import type { CommandRun } from '../../contracts/command.ts';
import { shellWord } from '../../contracts/text.ts';
import { factTable } from '../layout.ts';

/** Returns oncely's own notes about how a command ended, such as a timeout. Usually there are none. */
export function commandRemarks({ state, timedOut, progress, error, stop, outputLost }: CommandRun): string[] {
  return [
    error?.message,
    (timedOut || (stop && state !== 'cancelled' && !error) || Boolean(stop?.survivors.length)) && progress,
    Boolean(stop?.mismatches.length) &&
      `PID ${stop?.mismatches.join(', ')} now belongs to another process, which got no signal`,
    outputLost && 'the disk was full, so some output is missing',
  ].filter((remark) => typeof remark === 'string');
}

export function commandView(run: CommandRun): string {
  const facts = factTable([
    ['command', run.command.map(shellWord).join(' ')],
    ['in', run.cwd],
    ['state', `${run.state}: ${run.progress}`],
    ['left out', run.withheld.length && `${run.withheld.join(', ')} (pass one with --env)`],
    ['output', `oncely log ${run.id}${run.state === 'running' ? ' --follow' : ''}`],
  ]);
  return [run.id, facts, ...commandRemarks(run).filter((remark) => remark !== run.progress)].join('\n');
}
