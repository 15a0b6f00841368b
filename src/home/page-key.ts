import { join } from 'node:path';
import type { Home } from './home.ts';

/** The key to the page of `oncely open`. The file exists for as long as the page is in use. */
export const pageKeyFile = (home: Home): string => join(home.engine, 'page.key');
