import { randomInt } from 'node:crypto';
import { expect, test, vi } from 'vitest';
import { freePort } from '../../src/engine/ports.ts';

vi.mock('node:crypto', { spy: true });

test('a port that one home chose and has not bound yet is not given to another, and stays its own', async () => {
  const first = await freePort(undefined);
  randomInt.mockReturnValueOnce(first);
  expect(await freePort(undefined)).not.toBe(first);
  expect(randomInt.mock.results.filter(({ value }) => value === first)).toHaveLength(2);
  expect(await freePort(first)).toBe(first);
});
