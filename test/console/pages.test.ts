import { afterAll, beforeAll, expect, test } from '@jest/globals';
import type { Page } from 'playwright-core';
import { pino } from 'pino';
import { DAY_MS, dayOf } from '../../src/contracts/usage.ts';
import { Books } from '../../src/temporal/usage.ts';
import { call, eventUrl, wakeMe } from '../contract/waiting-words.ts';
import { startBrowser, type Browser } from '../support/browser.ts';
import { prepareBridge, type Bridge } from '../support/conversation.ts';
import { describeNeeding } from '../support/programs.ts';
import { found } from '../support/until.ts';
import { connect, SIGNED } from '../workflows-timers/clock.ts';

const TIMEOUT_MS = 120_000;

const button = (page: Page, name: string) => page.getByRole('button', { name, exact: true });
const link = (page: Page, name: string) => page.getByRole('link', { name, exact: true });
const shows = (page: Page, text: string | RegExp) => page.getByText(text).first().waitFor();
const row = (page: Page, text: string) => page.getByRole('row').filter({ hasText: text });

/** No page may be wider than a phone. With SCREENSHOTS=folder, it also saves how it looks. */
async function fitsAPhone(page: Page, name: string) {
  const folder = process.env.SCREENSHOTS;
  const desktop = page.viewportSize()!;
  if (folder) await page.screenshot({ path: `${folder}/${name}.png` });
  await page.setViewportSize({ width: 375, height: 760 });
  await page.emulateMedia({ colorScheme: 'dark' });
  if (folder) await page.screenshot({ path: `${folder}/${name}-phone.png` });
  const tooWide = `[...document.querySelectorAll('html, main, .listing')].filter((box) => box.scrollWidth > box.clientWidth).length`;
  expect(await page.evaluate(tooWide)).toBe(0);
  await page.emulateMedia({ colorScheme: 'light' });
  await page.setViewportSize(desktop);
}

describeNeeding(['chromium'], 'the console’s pages, in Chromium', () => {
  let browser: Browser;
  let bridge: Bridge;
  beforeAll(async () => {
    browser = await startBrowser();
    bridge = await prepareBridge({
      config: SIGNED,
      simulator: { rateLimits: false },
      agent: { auth_command: 'echo Open https://example.com/device; sleep 60' },
    });
    bridge.config.agent.args.push('--usage');
    const agents = { locked: structuredClone(bridge.config.agent) };
    agents.locked.args.push('--needs-login');
    const channel = bridge.on('discord').channel;
    const job = { schedule: '0 9 29 2 *', platform: 'discord', channel, message: 'Sum up the day' };
    bridge.longthread.configure({ ...bridge.config, agents, cron: { jobs: [job] } });
    await bridge.longthread.start();
  }, TIMEOUT_MS);
  afterAll(() => Promise.all([browser, bridge].map((each) => each?.[Symbol.asyncDispose]())));

  function on(name: string, title: string, visit: (page: Page) => Promise<void>) {
    test(
      title,
      async () => {
        await using tab = await browser.visit(bridge.longthread.consoleLink);
        tab.page.on('dialog', (dialog) => dialog.accept());
        await link(tab.page, name).click();
        await visit(tab.page);
        expect(tab.problems).toEqual([]);
      },
      TIMEOUT_MS,
    );
  }
  const audited = (msg: string) =>
    found(() => bridge.longthread.log.find((line) => line.via === 'console' && line.msg === msg));

  on('Threads', 'threads appear live, with those that wait for a person first', async (page) => {
    await shows(page, 'No threads yet');
    const asking = bridge
      .on('discord')
      .mention('Ship it\n!tool read Read <img src=x>\n!ask deploy');
    await asking.card();
    await bridge.on('slack').mention('Explain the parser').shows('echo: Explain');
    await row(page, 'Explain the parser').getByText('Idle').waitFor();
    await page.getByRole('row').nth(1).getByText('Needs you').waitFor();
    await fitsAPhone(page, 'threads');

    await page.getByLabel('Search threads').fill('PARSER slack');
    await row(page, 'Ship it').waitFor({ state: 'detached' });
    await row(page, 'Explain the parser').getByRole('link').press('Enter');
    expect(await link(page, 'Open the chat').getAttribute('href')).toMatch(
      /^https:\/\/slack\.com\/archives\/\w+\/p\d+$/,
    );
    await link(page, '← All threads').click();
    await page.getByLabel('Search threads').fill('" OR nothing');
    await shows(page, 'No thread matches');

    await page.getByLabel('Search threads').fill('ship');
    await row(page, 'Ship it').getByRole('link').click();
    await page.getByRole('listitem').getByText('Read <img src=x>').waitFor();
    await page.getByRole('region', { name: 'Log' }).getByText('Tool call').first().waitFor();
    expect(await link(page, 'Open the chat').getAttribute('href')).toMatch(
      new RegExp(`^https://discord.com/channels/\\d+/${asking.first.id}$`),
    );
    await fitsAPhone(page, 'thread');
    await button(page, 'Allow once').click();
    await asking.shows('ran: deploy');
    await shows(page, /admin chose/);
    await page.getByRole('region', { name: 'Log' }).getByText('Turn ended').waitFor();
    expect(await audited('decision')).toMatchObject({ audit: 'command', user: 'admin' });
  });

  on('Threads', 'a secret stays masked where a long prompt is cut short', async (page) => {
    const padding = 'and so on '.repeat(198);
    bridge.on('slack').mention(`Paste ${padding}${SIGNED.temporal.signing_key} ${padding}`);
    await row(page, 'Paste and so on').getByRole('link').click();
    const prompt = page.getByRole('article').getByText('Paste and so on');
    expect(await prompt.textContent()).toMatch(/so on \[masked\] and…$/);
  });

  on('Threads', 'a thread can be stopped and reset', async (page) => {
    const thread = bridge.on('slack').mention('Long job\n!gate never');
    await row(page, 'Long job').getByRole('link').click();
    await button(page, 'Stop').click();
    await thread.shows('Stopped by admin');
    await page.getByRole('article').getByText('stopped by admin').waitFor();
    await button(page, 'Reset').click();
    await audited('reset');
    await page.getByRole('status').locator('.icon-check').waitFor();
    thread.mention('!history');
    expect((await thread.shows('history:')).text).not.toContain('Long job');

    await page.evaluate(`location.hash = '#/threads/slack%3Anone'`);
    await shows(page, 'There is no such thread');
  });

  on('Timers', 'waits are listed and cancelled, and a waking is nobody’s words', async (page) => {
    await shows(page, 'No agent is waiting');
    const event = call('wait_for_event', { description: 'The deploy <img src=x>', timeout: '1h' });
    const waits = [event, wakeMe('2h', 'Check the error rate'), wakeMe('3d', 'Remove the flag')];
    const thread = bridge.on('discord').mention(['Roll it out', ...waits].join('\n'));
    await row(page, 'Remove the flag').waitFor();
    await row(page, 'The deploy <img src=x>').getByText('An event').waitFor();
    await fitsAPhone(page, 'waits');
    await row(page, 'Remove the flag').getByRole('button', { name: 'Cancel' }).click();
    await thread.shows(/Remove the flag.*Cancelled by admin/s);
    await row(page, 'Remove the flag').waitFor({ state: 'detached' });
    expect(await audited('unwait')).toMatchObject({ user: 'admin' });

    await row(page, 'Check the error rate').getByRole('link').click();
    await page.getByRole('definition').getByText('Waiting').waitFor();
    await fetch(await eventUrl(thread), { method: 'POST', body: 'deployed <i>v2</i>' });
    const woken = page.getByRole('article').filter({ hasText: 'Woken by an event' });
    await woken.getByText('deployed <i>v2</i>').waitFor();
    expect(await woken.textContent()).not.toMatch(/alice/i);
    await fitsAPhone(page, 'woken');
    await row(page, 'Check the error rate').getByRole('button', { name: 'Cancel' }).click();
    await page.getByRole('definition').getByText('Idle').waitFor();

    thread.say(call('ask_user', { question: 'Which region next?', choices: ['Oslo'] }));
    await button(page, 'Type an answer').click();
    await page.getByLabel('Your answer').fill('Lima');
    await fitsAPhone(page, 'question');
    await button(page, 'Submit').click();
    await thread.shows(/heard: .*Lima/);
  });

  on('Agents', 'an agent can be checked, restarted and logged in', async (page) => {
    const locked = page.getByRole('article', { name: 'locked' });
    const main = page.getByRole('article').filter({ hasNotText: 'locked' });
    await main.getByRole('button', { name: 'Check login' }).click();
    await main.getByText('Opened a session').waitFor();
    await locked.getByRole('button', { name: 'Check login' }).click();
    await locked.getByText('Opened no session').waitFor();
    await fitsAPhone(page, 'agents');

    await main.getByRole('button', { name: 'Restart' }).click();
    await shows(page, '0 of 10 places');

    await locked.getByRole('button', { name: 'Log in' }).click();
    await link(page, 'Open the chat').click();
    await link(page, 'https://example.com/device').waitFor();
  });

  on('Timers', 'a reminder can be cancelled, and a schedule paused and run', async (page) => {
    await shows(page, 'No reminder is set');
    const { chat, users } = bridge.on('discord');
    const values = { targets: `<@${users.bob}>`, message: 'Review the release', delay: '2h' };
    await chat.command('/remind', { values });
    await row(page, 'Review the release').waitFor();
    await button(page, 'Pause').click();
    await row(page, 'Sum up the day').getByText('Paused').waitFor();
    await fitsAPhone(page, 'timers');

    await button(page, 'Cancel').click();
    await shows(page, 'No reminder is set');
    await button(page, 'Resume').click();
    await button(page, 'Pause').waitFor();
    await button(page, 'Run now').click();
    await link(page, 'Threads').click();
    await row(page, 'Sum up the day').getByText('Idle').waitFor();
  });

  on(
    'Usage',
    'usage is charted by day, and an unknown cost is never shown as zero',
    async (page) => {
      await using temporal = await connect(bridge.longthread);
      const log = pino({ level: 'silent' });
      const closing = new AbortController().signal;
      const books = new Books({ client: temporal.client, bot: 'longthread', closing, log });
      const day = (ago: number) => dayOf(Date.now() - ago * DAY_MS);
      const who = {
        platform: 'slack',
        user: { id: 'U1', name: 'Ada' },
        agent: 'old',
        project: 'site',
      };
      const spent = { turns: 4, estimated: false, unpriced: 4 };
      await books.record('a', { ...who, ...spent, day: day(3) });
      await books.record('b', {
        ...who,
        ...spent,
        day: day(12),
        cost: 1.5,
        estimated: true,
        unpriced: 0,
      });

      await button(page, '90 days').click();
      await row(page, day(3)).getByText('unknown').last().waitFor();
      await row(page, 'Ada (slack)').getByText('~$1.50+').waitFor();
      await button(page, 'Cost').click();
      const chart = page.getByRole('img', { name: 'Cost per day' });
      expect(await chart.locator('.unknown').textContent()).toBe(`${day(3)}: unknown`);
      await fitsAPhone(page, 'usage');

      await button(page, '7 days').click();
      await row(page, 'Ada (slack)').getByText('$').waitFor({ state: 'detached' });
    },
  );
});
