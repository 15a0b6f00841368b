// Test files share a process, so that each library is loaded once. This keeps one file from affecting the next.
import { afterAll, vi } from 'vitest';
import { cleanUps } from './clean-ups.ts';

const env = { ...process.env };

afterAll(async () => {
  for (const cleanUp of cleanUps.splice(0).reverse()) await cleanUp();
  vi.unstubAllEnvs();
  for (const name of Object.keys(process.env)) if (!(name in env)) delete process.env[name];
  Object.assign(process.env, env);
});
