// The page's app, with its libraries, as files that its server reads. A browser loads nothing else.
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { build } from 'rolldown';

const APP = 'src/page/app';
/** In the order in which they override each other. */
const STYLES = ['base', 'parts', 'forms', 'review', 'work', 'watch'];

/** Gives the paths of the modules in the bundle. */
export async function bundlePage() {
  mkdirSync('dist/page', { recursive: true });
  for (const name of ['index.html', 'icon.svg']) copyFileSync(`${APP}/${name}`, `dist/page/${name}`);
  const styles = STYLES.map((name) => readFileSync(`${APP}/styles/${name}.css`, 'utf8'));
  writeFileSync('dist/page/app.css', styles.join('\n'));
  const { output } = await build({
    input: `${APP}/main.tsx`,
    platform: 'browser',
    tsconfig: `${APP}/tsconfig.json`,
    output: { file: 'dist/page/app.js', minify: true, comments: false },
  });
  return output.flatMap((file) => file.moduleIds ?? []);
}
