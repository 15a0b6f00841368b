import type { TargetContext } from '../trackers/targets/target.ts';
import type { TargetOptions } from '../filing/options.ts';
import type { Session } from './backend.ts';

export function targetContext({ home, cwd }: Session, { choose }: TargetOptions = {}): TargetContext {
  return { home, cwd, env: process.env, choose };
}
