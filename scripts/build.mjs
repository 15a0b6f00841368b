// Builds dist: the SDK file by file, the workflow bundle, and the programs as bundles that load quickly.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

process.chdir(join(import.meta.dirname, '..'));
const manifest = JSON.parse(readFileSync('package.json', 'utf8'));

// A running worker is replaced when this changes.
const hash = createHash('sha256');
const sources = ['src', 'worker'].flatMap((folder) =>
  readdirSync(folder, { recursive: true }).map((name) => join(folder, name)),
);
for (const path of [
  ...sources.filter((name) => /\.(?:tsx?|json|css|html|svg)$/.test(name)).sort(),
  'package.json',
  'package-lock.json',
  'scripts/build.mjs',
  'scripts/bundle-programs.mjs',
  'scripts/bundle-page.mjs',
]) {
  if (existsSync(path)) hash.update(path).update(readFileSync(path));
}
const stamp = JSON.stringify({ version: manifest.version, id: hash.digest('hex').slice(0, 16) });
if (existsSync('dist/build.json') && readFileSync('dist/build.json', 'utf8') === stamp) process.exit(0);

rmSync('dist', { recursive: true, force: true });
execFileSync('node_modules/.bin/tsc', ['--noCheck'], { stdio: 'inherit' });

const { WORKFLOW_KINDS } = await import('../dist/src/contracts/execution.js');
const fileOf = (kind) => kind.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`);
writeFileSync(
  'dist/src/workflows/index.js',
  WORKFLOW_KINDS.map((kind) => `export { ${kind} } from './${fileOf(kind)}.js';\n`).join(''),
);

const { bundleWorkflowCode, DefaultLogger } = await import('@temporalio/worker');
const workflowFile = (name) => join(process.cwd(), `dist/src/workflows/${name}.js`);
async function bundleWorkflows(path, interceptors, options) {
  const { code } = await bundleWorkflowCode({
    workflowsPath: workflowFile('index'),
    workflowInterceptorModules: interceptors.map(workflowFile),
    logger: new DefaultLogger('ERROR'),
    ...options,
  });
  writeFileSync(path, code);
}
// The first bundle is for an external Temporal service, and the second for the embedded server.
await bundleWorkflows('dist/workflows.js', ['local-results']);
await bundleWorkflows('dist/encrypted-workflows.js', ['check-labels', 'local-results'], {
  failureConverterPath: workflowFile('encrypted-failures'),
});

await import('./bundle-programs.mjs');

writeFileSync('dist/build.json', stamp);
