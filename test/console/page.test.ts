// The page against the real store and API, with the test in the place of the bot.
import { once } from 'node:events';
import { mkdtempDisposableSync } from 'node:fs';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { serve } from '@hono/node-server';
import { expect, test } from '@jest/globals';
import { pino } from 'pino';
import type { ChatEvent } from '../../src/chat/events.ts';
import { fixed, plain } from '../../src/chat/post.ts';
import { loginToken } from '../../src/console/login.ts';
import { consoleServer } from '../../src/console/server.ts';
import { threadRef } from '../../src/gateways/web/places.ts';
import { openWeb } from '../../src/gateways/web/platform.ts';
import { startBrowser } from '../support/browser.ts';
import { describeNeeding } from '../support/programs.ts';
import { until } from '../support/until.ts';

describeNeeding(['chromium'], 'a long thread', () => {
  test('opens at its end, follows a growing reply, takes a form, and pages back', async () => {
    using dir = mkdtempDisposableSync(join(tmpdir(), 'console-'));
    const log = pino({ level: 'silent' });
    using web = openWeb({ stateDir: dir.path, userName: 'alice' }, log);
    const events: ChatEvent[] = [];
    const receive = async (event: ChatEvent) => void events.push(event);
    await web.listener.start({ receive, connected() {}, extraChannels: () => new Set() }, []);
    const http = { host: '127.0.0.1', port: undefined, console: true, public_url: undefined };
    const app = consoleServer({
      http,
      signingKey: 'key',
      apis: { chat: web.routes },
      bot: 'bot',
      log,
    });
    await using server = serve({
      fetch: app.fetch,
      hostname: http.host,
      port: 0,
      overrideGlobalObjects: false,
    });
    await using _listening = web.listener;
    await once(server, 'listening');

    const thread = threadRef('long');
    await web.chat.post(thread, 'first', fixed(plain('Log in at https://example.com/a?b=c.')));
    for (let n = 1; n <= 60; n++) await web.chat.post(thread, `${n}`, fixed(plain(`old ${n}`)));
    await using browser = await startBrowser();
    const { port } = server.address() as AddressInfo;
    await using tab = await browser.visit(`http://127.0.0.1:${port}/#token=${loginToken('key')}`);
    const { page } = tab;
    await page.getByRole('link', { name: /^Thread/ }).click();
    await page.getByText('old 60').waitFor();
    expect(await page.getByRole('article').count()).toBe(50);

    const growing = (text: string) => fixed({ blocks: [{ kind: 'markdown', text }], live: true });
    const id = await web.chat.post(thread, 'reply', growing('a **half'));
    await page.locator('strong').getByText('half').waitFor();
    await web.chat.edit(thread, id, growing(`a **half** ${'\n\nline'.repeat(40)}\n\nthe end`));
    await page.getByText('the end').waitFor();
    await until(async () => (await page.getByText('the end').boundingBox())!.y < 760);

    const buttons = [{ id: 'code', label: 'Paste code', form: true }];
    await web.chat.post(thread, 'form', fixed({ blocks: [], buttons }));
    await page.getByRole('button', { name: 'Paste code' }).click();
    await page.getByRole('textbox', { name: 'Paste code' }).fill('1234');
    await page.getByRole('button', { name: 'Submit' }).click();
    await until(() => expect(events).toMatchObject([{ buttonId: 'code', value: '1234' }]));

    await page.getByRole('button', { name: 'Show earlier messages' }).click();
    await page.getByRole('link', { name: 'https://example.com/a?b=c', exact: true }).waitFor();
    expect(await page.getByRole('article').count()).toBe(63);
    expect(tab.problems).toEqual([]);
  }, 120_000);
});
