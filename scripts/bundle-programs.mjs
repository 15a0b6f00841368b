// Loading a hundred small files takes longer than most commands do, so the programs in dist/bin are a few large ones.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'rolldown';

const INLINED = ['commander', 'env-paths', 'file-type', 'kysely', 'markdown-it', 'pino', 'zod'];

/** Each of these becomes one file, with all that it imports and that no earlier one took. */
const CLI_PARTS = {
  hook: /src\/client\/hook\/run\.ts$/,
  cli: /src\/cli\/program\.ts$/,
  store: /src\/store\/(?:store|sqlite)\.ts$/,
  file: /src\/client\/file\.ts$/,
};

export async function bundlePrograms({ dependencies }) {
  const modules = await Promise.all([
    bundle(
      { oncely: 'src/cli/main.ts' },
      [...INLINED, '@temporalio/client', '@temporalio/common'],
      CLI_PARTS,
    ),
    // The worker's SDK tells its errors apart by their classes, so it must share its own copy of them.
    bundle(
      { worker: 'worker/main.ts', keeper: 'src/engine/keeper.ts', supervisor: 'src/processes/supervisor.ts' },
      INLINED,
    ),
  ]);
  writeFileSync('dist/bin/LICENSES.txt', licences(modules.flat()).join('\n\n---\n\n'));

  /** Returns the paths of the modules that went in. */
  async function bundle(input, inlined, parts = {}) {
    const outside = Object.keys(dependencies).filter((name) => !inlined.includes(name));
    const { output } = await build({
      input,
      platform: 'node',
      transform: { target: 'node20' },
      external: (id) => outside.some((name) => id === name || id.startsWith(`${name}/`)),
      checks: { ineffectiveDynamicImport: false },
      output: {
        dir: 'dist/bin',
        chunkFileNames: 'chunks/[name]-[hash].js',
        comments: false,
        // V8 reads a file without other characters faster.
        minify: { compress: false, mangle: false, codegen: { removeWhitespace: false, asciiOnly: true } },
        codeSplitting: {
          groups: Object.entries(parts).map(([name, test], index) => ({ name, test, priority: 9 - index })),
        },
      },
    });
    return output.flatMap((file) => file.moduleIds ?? []);
  }
}

function licences(modules) {
  const notices = new Map();
  for (const path of modules) {
    const [folder, name] = /.*node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(path) ?? [];
    const licence =
      folder && !notices.has(name) && readdirSync(folder).find((file) => /^licen[cs]e/i.test(file));
    if (licence) notices.set(name, `${name}\n\n${readFileSync(join(folder, licence), 'utf8')}`);
  }
  return [...notices.values()].sort();
}
