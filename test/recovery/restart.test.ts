import { expect, jest, test } from '@jest/globals';
import { execaSync } from 'execa';
import { PATIENCE_MS } from '../support/conversation.ts';
import { until } from '../support/until.ts';
import { each, scene } from './scene.ts';

jest.setTimeout(240_000);

const temporalServers = (stateDir: string) =>
  execaSync('ps', ['-eo', 'args'])
    .stdout.split('\n')
    .filter((line) => line.includes(stateDir));

test('after kill -9, turns go on, approvals still work and missed messages are answered once', async () => {
  await using s = await scene();
  const old = s.ask('from before the first start $');
  const longthread = await s.longthread.start();

  const working = s.ask('!spawn\n!say half of $\n!busy long-$\n!say never');
  const asking = s.ask('!ask touch $');
  const wasReset = s.ask('one $');
  await each(working, (t) => t.shows('half of $'));
  await each(asking, (t) => t.card());
  await each(wasReset, async (t) => {
    await t.endsWith('echo: one $');
    t.mention('/reset');
    t.mention('/help');
    t.say('two $');
    await t.endsWith('echo: two $');
  });
  await each(working, (t) => t.reacts('👀', t.say('waiting $')));
  const firstReplies = working.map((t) => t.botMessages()[0]?.id);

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
    expect(t.botMessages()[0]?.text).toMatch(/half of[^]*Interrupted by a restart[^]*continuing/);
    expect(t.text).toMatch(/continuing[^]*echo: waiting[^]*echo: missed/);
    expect([t.count('half of $'), s.prompted(t.own('half of $')), s.ran(t.own('long-$'))]).toEqual([
      1, 1, 1,
    ]);
    await until(() => {
      const marks = t.chat.messages(t.id).filter((m) => m.author !== t.chat.users.bot);
      const done = ['🆗', expect.any(String)];
      expect(marks.map(({ reactions }) => reactions)).toEqual([done, expect.anything(), done]);
      expect(marks.flatMap(({ reactions }) => reactions)).not.toContain('👀');
    }, PATIENCE_MS);
  });
  expect(working.map((t) => t.botMessages()[0]?.id)).toEqual(firstReplies);

  await each(asking, async (t) => {
    const card = await t.click('Allow once');
    await t.endsWith('ran: touch $');
    // A worker that is slow to answer gets only a "Noted", so bob then presses again.
    const { bob } = t.chat.users;
    await until(async () => {
      await t.tellsPrivately(bob, '', () => t.chat.click(card, 'Deny', { user: bob }));
      expect(t.chat.privateTexts(bob).join()).toMatch(/closed/);
    }, PATIENCE_MS);
    expect([s.ran(t.own('touch $')), t.count('🔐')]).toEqual([1, 1]);
  });
  await each(missed, (t) => t.endsWith('echo: new while down $'));
  await each(wasReset, async (t) => {
    t.say('!history');
    await t.endsWith('history: two $');
    const answers = [t.text, ...t.chat.privateTexts(t.chat.users.alice)].join();
    expect(answers.match(/Session reset|List these commands/g)).toHaveLength(2);
  });
  expect(old.flatMap((t) => t.botMessages())).toEqual([]);

  expect(await longthread.stop()).toBe(0);
  expect([s.agent.running(), temporalServers(longthread.stateDir)]).toEqual([[], []]);
});

test('SIGTERM lets a short turn end and hands a long one over, loses no message, and old requests ask before they run', async () => {
  await using s = await scene({ pool: { drain_secs: 5 } });
  const longthread = await s.longthread.start();
  const short = s.ask('!say begun\n!gate short\n!say all of $');
  const long = s.ask('!say half of $\n!gate never');
  await each(short, (t) => t.shows('begun'));
  await each(long, (t) => t.shows('half of $'));

  const exit = longthread.stop();
  await until(() => longthread.stderr.includes('Shutting down'));
  await each(long, (t) => t.say('at the door $'));
  s.agent.open('short');
  expect(await exit).toBe(0);
  expect(s.agent.running()).toEqual([]);
  await each(short, (t) => t.endsWith('all of $'));

  const [run, skip] = [s.ask('run me $'), s.ask('skip me $')];
  longthread.configure({ ...s.config, catch_up_ask_after: '1s' });
  const sentAt = Date.now();
  await until(() => Date.now() > sentAt + 1_000);
  await longthread.start();
  await each(long, async (t) => {
    // If the gateway had closed before it came, it is as old as those below, and asks too.
    const asks = () => t.botMessages().some(({ buttons }) => buttons.includes('Run'));
    await t.until('the last message to be taken up', () => asks() || t.count('echo: at the door'));
    if (asks()) await t.click('Run');
    await t.endsWith('echo: at the door $');
    await t.endsWith('continuing');
  });
  await each(skip, (t) => t.click('Skip'));
  await each(run, (t) => t.click('Run'));
  await each(run, (t) => t.endsWith('echo: run me $'));
  await each(skip, (t) => t.endsWith('Skipped by alice'));
  expect([s.prompted('skip me'), s.prompted('all of'), s.prompted('half of')]).toEqual([0, 2, 2]);
});

test('a turn that ended while its question was open never stops the next one', async () => {
  // The hold keeps the first turn on its host after the workflow has moved on from it.
  const reactions = { remove_after_reply: true, timing: { error_hold_ms: 6_000 } };
  await using s = await scene({ reactions });
  await s.longthread.start();
  const threads = s.ask('!ask first $');
  await each(threads, (t) => t.card());
  for (const { pid } of s.agent.events('ask')) process.kill(pid, 'SIGKILL');
  await each(threads, async (t) => {
    await t.shows('Withdrawn');
    t.say('!say second\n!gate go\n!say whole $');
    await t.shows('second');
    await t.until('the reactions to go', () => t.reactions().length === 0);
  });
  s.agent.open('go');
  await each(threads, (t) => t.endsWith('whole $'));
  expect(s.agent.events('cancel')).toEqual([]);
});

test('a killed Temporal is restarted, while the running turn streams on and is not run again', async () => {
  await using s = await scene();
  const longthread = await s.longthread.start();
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
  const longthread = await s.longthread.start();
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
