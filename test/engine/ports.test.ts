import crypto from 'node:crypto';
import { syncBuiltinESMExports } from 'node:module';
import { expect, onTestFinished, test, vi } from 'vitest';
import { freePort } from '../../src/engine/ports.ts';

test('a port that one home chose and has not bound yet is not given to another, and stays its own', async () => {
  const randomInt = vi.spyOn(crypto, 'randomInt');
  syncBuiltinESMExports();
  onTestFinished(() => {
    randomInt.mockRestore();
    syncBuiltinESMExports();
  });
  const first = await freePort(undefined);
  randomInt.mockReturnValueOnce(first);
  expect(await freePort(undefined)).not.toBe(first);
  expect(randomInt.mock.results.filter(({ value }) => value === first)).toHaveLength(2);
  expect(await freePort(first)).toBe(first);
});
