import { join } from 'node:path';
import type { Home } from './home.ts';

/** The file with the access key of the web page that `oncely open` serves. It exists only while the page is in use. */
export const pageKeyFile = (home: Home): string => join(home.engine, 'page.key');
