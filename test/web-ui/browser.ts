import { chromium } from 'playwright-core';
import { findProgram } from '../../src/processes/find-program.ts';

export const CHROMIUM = findProgram('chromium') ?? findProgram('chromium-browser');

/** A browser that can reach nothing but the server at `baseURL`. */
export async function openBrowser(baseURL) {
  const { hostname, origin } = new URL(baseURL);
  const browser = await chromium.launch({
    executablePath: CHROMIUM,
    args: [
      ...['gpu', 'quic', 'background-networking', 'component-update', 'sync'].map(
        (name) => `--disable-${name}`,
      ),
      '--no-first-run',
      `--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE ${hostname}`,
    ],
  });
  const page = await browser.newPage({
    baseURL,
    viewport: { width: 1200, height: 940 },
    locale: 'en-US',
    timezoneId: 'UTC',
  });
  page.setDefaultTimeout(60_000);
  await page.route(
    (url) => url.origin !== origin,
    (route) => route.abort(),
  );
  return { page, close: () => browser.close() };
}
