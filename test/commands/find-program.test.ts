import { writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { expect, test } from 'vitest';
import { findProgram } from '../../src/processes/find-program.ts';
import { scratch } from '../support/scratch.ts';

test('a program is found only if it is executable and in an absolute folder of the given PATH', () => {
  const folder = scratch();
  writeFileSync(join(folder, 'tool'), '', { mode: 0o755 });
  writeFileSync(join(folder, 'notes'), '');
  expect(findProgram('tool', { PATH: `/absent:${folder}` })).toBe(join(folder, 'tool'));
  expect(findProgram('notes', { PATH: folder })).toBe(undefined);
  expect(findProgram('tool', { PATH: relative(process.cwd(), folder) })).toBe(undefined);
  expect(findProgram('sh', {})).toBe(undefined);
});
