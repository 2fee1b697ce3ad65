import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import type { BrowserContextOptions, Page } from 'playwright-core';
import sharp from 'sharp';
import { startBrowser, type Browser } from '../support/browser.ts';
import { prepareBridge, type Bridge } from '../support/conversation.ts';
import { Longthread } from '../support/longthread.ts';
import { openCodeMissing, startOpenCodeModel } from '../support/opencode.ts';
import { describeNeeding } from '../support/programs.ts';
import { until } from '../support/until.ts';

const TIMEOUT_MS = 180_000;

const field = (page: Page) => page.getByLabel('Message', { exact: true });
const button = (page: Page, name: string) => page.getByRole('button', { name, exact: true });
const replies = (page: Page) => page.getByRole('article', { name: 'Reply' });
const shows = (page: Page, text: string) => replies(page).getByText(text).first().waitFor();

async function send(page: Page, text: string) {
  await field(page).fill(text);
  await button(page, 'Send').click();
  await page.getByLabel('Your message').filter({ hasText: text }).first().waitFor();
}

async function freePort() {
  await using server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  return (server.address() as AddressInfo).port;
}

describeNeeding(['chromium'], 'the console, in Chromium', () => {
  let browser: Browser;
  let bridge: Bridge;
  beforeAll(async () => {
    browser = await startBrowser();
    bridge = await prepareBridge({ platforms: [] });
    bridge.config.agent.args.push('--selectors', 'config');
    // A port outside the usual range, which no other test's longthread takes during a restart.
    bridge.config.http = { port: await freePort() };
    bridge.longthread.configure(bridge.config);
    await bridge.longthread.start();
  }, TIMEOUT_MS);
  afterAll(() => Promise.all([browser, bridge].map((each) => each?.[Symbol.asyncDispose]())));

  /** Each visit must also end with no script error, blocked content or request to elsewhere. */
  function promises(
    title: string,
    visit: (page: Page) => Promise<void>,
    options?: BrowserContextOptions,
  ) {
    test(
      title,
      async () => {
        await using tab = await browser.visit(bridge.longthread.consoleLink, options);
        await visit(tab.page);
        expect(tab.problems).toEqual([]);
      },
      TIMEOUT_MS,
    );
  }

  promises('the link logs in, leaves the address bar and sets no cookie', async (page) => {
    await field(page).waitFor();
    expect(page.url()).not.toContain('token');
    expect(await page.context().cookies()).toEqual([]);

    await button(page, 'Log out').click();
    await page.getByLabel('Login link').fill('a guess');
    await button(page, 'Log in').click();
    await page.getByRole('alert').getByText('the right one').waitFor();
    await page.getByLabel('Login link').fill(bridge.longthread.consoleLink);
    await page.keyboard.press('Enter');
    await field(page).waitFor();
  });

  promises('Markdown is drawn, but its HTML, scripts and images never come alive', async (page) => {
    const image = `${bridge.longthread.httpUrl}/healthz`;
    const markdown = [
      '**bold** &copy; <hr id="live"> tag',
      '```js\\nconst a = 1;\\n```',
      '| Pet | Legs |\\n|---|---|\\n| cat | 4 |',
      `[bad](javascript:void(0)) [good](https://example.com/) ![picture](${image})`,
    ];
    await send(page, `!tool read notes.md\n!say ${markdown.join('\\n\\n')}`);
    await shows(page, 'Image: picture');
    await page.reload();
    await shows(page, '© <hr id="live"> tag');
    const texts = (selector: string) => replies(page).locator(selector).allTextContents();
    expect(await texts('strong, .hljs-keyword, td')).toEqual(['bold', 'const', 'cat', '4']);
    expect(await texts('a')).toEqual(['good', 'Image: picture']);
    expect(await texts('img, #live')).toEqual([]);
    expect((await texts('.step.done')).join()).toContain('notes.md');
  });

  promises('a waiting message can be edited or deleted, and Stop lets it run', async (page) => {
    await send(page, '!ask make build\n!gate never');
    await page.getByRole('navigation', { name: 'Threads' }).getByText('Needs you').waitFor();
    await button(page, 'Allow once').click();
    await shows(page, 'ran: make build');
    await send(page, 'mistyped');
    await send(page, 'regretted');
    const mine = (hasText: string) => page.getByLabel('Your message').filter({ hasText });
    await mine('regretted').getByLabel('Delete').click();
    await mine('regretted').waitFor({ state: 'detached' });
    await mine('mistyped').getByLabel('Edit').click();
    await page.getByLabel('Edit message').fill('corrected');
    await page.keyboard.press('Enter');
    await page.getByLabel('Edit message').waitFor({ state: 'detached' });
    await button(page, 'Stop').click();
    await shows(page, 'echo: corrected');
    await mine('corrected').getByText('🆗').waitFor();
    expect(bridge.agent.events('prompt').at(-1)?.text).toBe('corrected');
  });

  promises('files that are picked, pasted or dropped reach the agent', async (page) => {
    const create = { width: 40, height: 30, channels: 3, background: 'teal' } as const;
    const buffer = await sharp({ create }).png().toBuffer();
    await page
      .locator('[type=file]')
      .setInputFiles({ name: 'a.png', mimeType: 'image/png', buffer });
    await button(page, 'Remove a.png').waitFor();
    await page.evaluate(`{
      const clipboardData = new DataTransfer();
      clipboardData.items.add(new File(['from the clipboard'], 'pasted.txt'));
      document.querySelector('textarea').dispatchEvent(new ClipboardEvent('paste', { clipboardData }));
    }`);
    await button(page, 'Remove pasted.txt').waitFor();
    const dataTransfer = await page.evaluateHandle(`{
      const dropped = new DataTransfer();
      dropped.items.add(new File(['from the desktop'], 'dropped.txt'));
      dropped;
    }`);
    await field(page).dispatchEvent('drop', { dataTransfer });
    await send(page, 'look at these');
    await shows(page, 'echo:');

    const blocks = JSON.stringify(bridge.agent.events('prompt').at(-1)?.blocks);
    for (const part of ['"image"', 'from the clipboard', 'from the desktop'])
      expect(blocks).toContain(part);
    await until(() => page.getByAltText('a.png').evaluate((img: any) => img.naturalWidth === 40));
    const saving = page.waitForEvent('download');
    await page.getByTitle('Save pasted.txt').click();
    expect(readFileSync(await (await saving).path(), 'utf8')).toBe('from the clipboard');
  });

  promises('a slash brings up the commands, whose menus work', async (page) => {
    await send(page, 'hello');
    await shows(page, 'echo: hello');
    await field(page).pressSequentially('/mod');
    await page.getByRole('option', { name: '/models' }).waitFor();
    await page.keyboard.press('Tab');
    await until(async () => (await field(page).inputValue()) === '/models ');
    await page.keyboard.press('Enter');
    await page.getByRole('combobox').selectOption({ index: 3 });
    await button(page, 'Choose').click();
    await page.getByRole('combobox').waitFor({ state: 'detached' });
    await send(page, '!picks');
    await shows(page, 'picks: model-3');
  });

  promises(
    'on a phone, nothing is wider than the screen, and a thread can be deleted',
    async (page) => {
      await send(page, `!say \`\`\`\\n${'wide'.repeat(80)}\\n\`\`\`\\n${'long'.repeat(80)}`);
      await shows(page, 'longlong');
      expect(
        await page.getByRole('log').evaluate((log: any) => log.scrollWidth),
      ).toBeLessThanOrEqual(390);
      page.once('dialog', (dialog) => void dialog.accept());
      await button(page, 'Delete thread').click();
      await page.getByText('What shall we work on?').waitFor();
      await button(page, 'Show threads').click();
      await until(async () => (await page.getByRole('link', { name: 'widewide' }).count()) === 0);
    },
    { viewport: { width: 390, height: 780 }, isMobile: true, hasTouch: true },
  );

  promises(
    'after a kill in mid-reply, the page reconnects and the same reply goes on',
    async (page) => {
      const { longthread } = bridge;
      const link = longthread.consoleLink;
      await send(page, '!say before the kill\n!gate never');
      await shows(page, 'before the kill');
      await longthread.stop('SIGKILL');
      await page.getByText('Reconnecting').waitFor();
      await field(page).fill('written meanwhile');
      await button(page, 'Send').click();
      await page.getByRole('alert').getByText('Not sent').waitFor();

      await longthread.start();
      expect(longthread.consoleLink).toBe(link);
      await shows(page, 'continuing');
      await page.getByText('Reconnecting').waitFor({ state: 'detached' });
      await button(page, 'Send').click();
      await shows(page, 'echo: written meanwhile');
      expect(await replies(page).allTextContents()).toEqual([
        expect.stringMatching(/^before the kill.*continuing/s),
        expect.stringMatching(/^echo: written meanwhile/),
      ]);
    },
  );

  describeNeeding([{ met: !openCodeMissing, what: 'OpenCode' }], 'with real OpenCode', () => {
    test(
      'it answers, and runs a command once that is approved',
      async () => {
        await using openCode = await startOpenCodeModel();
        await using longthread = new Longthread({ agent: openCode.table });
        await longthread.start();
        await using tab = await browser.visit(longthread.consoleLink);
        const { page } = tab;
        await send(page, 'hello from a browser');
        await shows(page, 'You wrote: hello from a browser');

        const file = join(openCode.table.working_dir, 'web.txt');
        await send(page, 'run: echo written > web.txt');
        await button(page, 'Allow once').waitFor();
        expect(existsSync(file)).toBe(false);
        await button(page, 'Allow once').click();
        await shows(page, 'The command has run.');
        expect(readFileSync(file, 'utf8')).toBe('written\n');
        expect(tab.problems).toEqual([]);
      },
      TIMEOUT_MS,
    );
  });
});
