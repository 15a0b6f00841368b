import { chromium } from 'playwright-core';
import { findProgram } from '../../src/processes/find-program.ts';

export const CHROMIUM = findProgram('chromium') ?? findProgram('chromium-browser');

/** A name that the browser resolves to loopback, as a page's own name can be made to. */
export const REBOUND = 'rebound.test';

/** A browser that can reach nothing but the server at `baseURL`, and the loopback ports that `ports` holds. */
export async function openBrowser(baseURL, ports = new Set()) {
  const { hostname, origin } = new URL(baseURL);
  const browser = await chromium.launch({
    executablePath: CHROMIUM,
    args: [
      ...['gpu', 'quic', 'background-networking', 'component-update', 'sync'].map(
        (name) => `--disable-${name}`,
      ),
      '--no-first-run',
      `--host-resolver-rules=MAP ${REBOUND} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE ${hostname}`,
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
    (url) => url.origin !== origin && !ports.has(Number(url.port)),
    (route) => route.abort(),
  );
  return { page, close: () => browser.close() };
}
