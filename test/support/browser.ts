import { chromium, type BrowserContextOptions } from 'playwright-core';
import { findProgram } from '../../src/config/find-program.ts';

/** A headless Chromium from PATH. Guard its tests with `describeNeeding(['chromium'], ...)`. */
export async function startBrowser() {
  const browser = await chromium.launch({
    executablePath: findProgram('chromium', process.env),
    args: ['--disable-gpu', '--disable-quic'],
  });
  return {
    /** Opens an address as a new visitor. `problems` gathers what no page of ours may ever do. */
    async visit(url: string, options?: BrowserContextOptions) {
      const context = await browser.newContext({
        viewport: { width: 1180, height: 760 },
        ...options,
      });
      context.setDefaultTimeout(60_000);
      const page = await context.newPage();
      const problems: string[] = [];
      page.on('pageerror', (error) => problems.push(String(error)));
      page.on('console', (line) => {
        if (/Content Security Policy|Trusted/.test(line.text())) problems.push(line.text());
      });
      page.on('request', (request) => {
        if (new URL(request.url()).origin !== new URL(url).origin) problems.push(request.url());
      });
      await page.goto(url);
      return { page, problems, [Symbol.asyncDispose]: () => context.close() };
    },
    [Symbol.asyncDispose]: () => browser.close(),
  };
}
export type Browser = Awaited<ReturnType<typeof startBrowser>>;
