import { expect, jest, test } from '@jest/globals';
import { execaSync } from 'execa';
import { until } from '../support/until.ts';
import { each, PATIENCE_MS, scene } from './scene.ts';

jest.setTimeout(240_000);

const temporalServers = (stateDir: string) =>
  execaSync('ps', ['-eo', 'args'])
    .stdout.split('\n')
    .filter((line) => line.includes(stateDir));

test('after kill -9, turns go on, approvals still work and missed messages are answered once', async () => {
  await using s = await scene();
  const old = s.ask('from before the first start $');
  const longthread = await s.longthread().start();

  const working = s.ask('!spawn\n!say half of $\n!busy long-$\n!say never');
  const asking = s.ask('!ask touch $');
  const wasReset = s.ask('one $');
  await each(working, (t) => t.shows('half of $'));
  await each(asking, (t) => t.withButton('Allow once'));
  await each(wasReset, async (t) => {
    await t.endsWith('echo: one $');
    t.say(`${t.chat.mention(t.chat.users.bot)} /reset`);
    t.say(`${t.chat.mention(t.chat.users.bot)} /help`);
    t.say('two $');
    await t.endsWith('echo: two $');
  });
  await each(working, async (t) => {
    const { id } = t.say('waiting $');
    const message = () => t.chat.messages(t.first.thread).find((m) => m.id === id);
    await until(() => message()?.reactions.includes('👀') ?? false, PATIENCE_MS);
  });
  const firstReplies = working.map((t) => t.replies[0]?.id);

  await longthread.stop('SIGKILL');
  const orphans = s.agent.running();
  expect(orphans.length).toBeGreaterThan(0);
  await each(working, (t) => t.say('missed $'));
  const missed = s.ask('new while down $');
  await longthread.start();
  expect(s.agent.running().filter((pid) => orphans.includes(pid))).toEqual([]);
  expect(temporalServers(longthread.stateDir)).toHaveLength(1);

  await each(working, async (t) => {
    await t.endsWith('echo: missed $');
    expect(t.replies[0]?.text).toMatch(/half of[^]*Interrupted by a restart[^]*continuing/);
    expect(t.text).toMatch(/continuing[^]*echo: waiting[^]*echo: missed/);
    expect([t.count('half of $'), s.prompted(t.own('half of $')), s.ran(t.own('long-$'))]).toEqual([
      1, 1, 1,
    ]);
    await until(() => {
      const marks = t.chat.messages(t.first.thread).filter((m) => m.author !== t.chat.users.bot);
      const done = ['🆗', expect.any(String)];
      expect(marks.map(({ reactions }) => reactions)).toEqual([done, expect.anything(), done]);
      expect(marks.flatMap(({ reactions }) => reactions)).not.toContain('👀');
    }, PATIENCE_MS);
  });
  expect(working.map((t) => t.replies[0]?.id)).toEqual(firstReplies);

  await each(asking, async (t) => {
    const card = await t.withButton('Allow once');
    await t.chat.click(card, 'Allow once');
    await t.endsWith('ran: touch $');
    await t.chat.click(card, 'Deny', { user: t.chat.users.bob });
    await until(() => expect(t.chat.privateTexts(t.chat.users.bob).join()).toMatch(/closed/));
    expect([s.ran(t.own('touch $')), t.count('🔐')]).toEqual([1, 1]);
  });
  await each(missed, (t) => t.endsWith('echo: new while down $'));
  await each(wasReset, async (t) => {
    t.say('!history');
    await t.endsWith('history: two $');
    const answers = [t.text, ...t.chat.privateTexts(t.chat.users.alice)].join();
    expect(answers.match(/Session reset|List these commands/g)).toHaveLength(2);
  });
  expect(old.flatMap((t) => t.replies)).toEqual([]);

  expect(await longthread.stop()).toBe(0);
  expect([s.agent.running(), temporalServers(longthread.stateDir)]).toEqual([[], []]);
});

test('SIGTERM lets a short turn end and hands a long one over, and old requests ask before they run', async () => {
  await using s = await scene();
  const longthread = await s.longthread({ pool: { drain_secs: 5 } }).start();
  const short = s.ask('!say begun\n!gate short\n!say all of $');
  const long = s.ask('!say half of $\n!gate never');
  await each(short, (t) => t.shows('begun'));
  await each(long, (t) => t.shows('half of $'));

  const exit = longthread.stop();
  await until(() => longthread.stderr.includes('Shutting down'));
  s.agent.open('short');
  expect(await exit).toBe(0);
  expect(s.agent.running()).toEqual([]);
  await each(short, (t) => t.endsWith('all of $'));

  const [run, skip] = [s.ask('run me $'), s.ask('skip me $')];
  longthread.configure(s.config({ catch_up_ask_after: '1s' }));
  const sentAt = Date.now();
  await until(() => Date.now() > sentAt + 1_000);
  await longthread.start();
  await each(long, (t) => t.endsWith('continuing'));
  await each(skip, async (t) => t.chat.click(await t.withButton('Skip'), 'Skip'));
  await each(run, async (t) => t.chat.click(await t.withButton('Run'), 'Run'));
  await each(run, (t) => t.endsWith('echo: run me $'));
  await each(skip, (t) => t.endsWith('Skipped by alice'));
  expect([s.prompted('skip me'), s.prompted('all of'), s.prompted('half of')]).toEqual([0, 2, 2]);
});

test('a turn that ended while its question was open never stops the next one', async () => {
  await using s = await scene();
  // The hold keeps the first turn on its host after the workflow has moved on from it.
  const reactions = { remove_after_reply: true, timing: { error_hold_ms: 6_000 } };
  await s.longthread({ reactions }).start();
  const threads = s.ask('!ask first $');
  await each(threads, (t) => t.withButton('Allow once'));
  for (const { pid } of s.agent.events('ask')) process.kill(pid, 'SIGKILL');
  await each(threads, async (t) => {
    await t.shows('Withdrawn');
    t.say('!say second\n!gate go\n!say whole $');
    await t.shows('second');
    await until(() => t.chat.messages(t.first.thread)[0]?.reactions.length === 0, PATIENCE_MS);
  });
  s.agent.open('go');
  await each(threads, (t) => t.endsWith('whole $'));
  expect(s.agent.events('cancel')).toEqual([]);
});

test('a killed Temporal is restarted, while the running turn streams on and is not run again', async () => {
  await using s = await scene();
  const longthread = await s.longthread().start();
  const threads = s.ask(
    '!say one\n!gate frozen\n!say two\n!gate killed\n!tool execute make-$\n!say three',
  );
  await each(threads, (t) => t.shows('one'));

  const server = execaSync('ps', ['-o', 'pid=,args=', '--ppid', `${longthread.pid}`])
    .stdout.split('\n')
    .find((line) => line.includes('start-dev'));
  const pid = Number.parseInt(server ?? '');
  process.kill(pid, 'SIGSTOP');
  await each(threads, (t) => t.say('meanwhile $'));
  s.agent.open('frozen');
  await each(threads, (t) => t.shows('two'));
  const ready = await fetch(`${longthread.httpUrl}/readyz`);
  expect([ready.status, await ready.text()]).toEqual([503, expect.stringContaining('temporal')]);

  process.kill(pid, 'SIGKILL');
  s.agent.open('killed');
  await each(threads, async (t) => {
    await t.endsWith('echo: meanwhile $');
    expect([t.count('three'), t.count('Interrupted'), s.ran(t.own('make-$'))]).toEqual([1, 0, 1]);
  });
  expect(s.agent.events('prompt')).toHaveLength(4);
});

test('a turn that keeps taking the process down is stopped, and the thread goes on', async () => {
  await using s = await scene();
  const longthread = await s.longthread().start();
  const threads = s.ask('!say begun\n!stuck');
  for (const crash of [1, 2, 3]) {
    await until(() => s.agent.events('gate').length === crash * threads.length, PATIENCE_MS);
    await longthread.stop('SIGKILL');
    await longthread.start();
  }
  await each(threads, async (t) => {
    await t.endsWith('went down 3 times');
    t.say('next $');
    await t.endsWith('echo: next $');
  });
});
