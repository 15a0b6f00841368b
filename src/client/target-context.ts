import type { TargetOptions } from '../filing/options.ts';
import type { TargetContext } from '../trackers/targets/target.ts';
import type { Backend } from './backend.ts';

export function targetContext({ home, cwd }: Backend, { choose }: TargetOptions = {}): TargetContext {
  return { home, cwd, env: process.env, choose };
}
