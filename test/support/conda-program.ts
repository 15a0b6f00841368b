import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { CACHE_FOLDER } from '../../src/home/home.ts';
import { findProgram } from '../../src/processes/find-program.ts';

/**
 * The path of a program: from PATH, or else installed from conda-forge into oncely's cache. Where neither
 * is possible it says so and gives undefined, for the caller to skip; with CI set it throws.
 */
export async function condaProgram(name: string, condaPackage = name) {
  const folder = join(CACHE_FOLDER, 'test-programs');
  const link = join(folder, condaPackage.replace(/\W+/g, '-'));
  const cached = join(link, 'bin', name);
  const present = findProgram(name) ?? (existsSync(cached) ? cached : undefined);
  if (present) return present;

  const tool = ['micromamba', 'mamba', 'conda'].map((conda) => findProgram(conda)).find(Boolean);
  if (!tool) {
    const lack = `${name} is not on PATH, and there is no micromamba, mamba or conda to install it with`;
    if (process.env.CI) throw new Error(`${lack}.`);
    console.warn(`Skipping what needs ${name}: ${lack}.`);
    return undefined;
  }

  // An environment cannot be moved, so each caller makes its own, and the first to finish gets the link.
  mkdirSync(folder, { recursive: true });
  const own = mkdtempSync(`${link}-`);
  const prefix = join(own, 'env');
  try {
    const args = [
      'create',
      '--yes',
      '--quiet',
      '--prefix',
      prefix,
      '--override-channels',
      '--channel',
      'conda-forge',
    ];
    await promisify(execFile)(tool, [...args, condaPackage]);
    symlinkSync(prefix, link);
  } catch (error) {
    rmSync(own, { recursive: true, force: true });
    if (!existsSync(cached)) throw error;
  }
  return cached;
}
