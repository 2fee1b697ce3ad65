import { afterAll, beforeAll, expect, jest, test } from '@jest/globals';
import { PATIENCE_MS } from '../support/conversation.ts';
import { until } from '../support/until.ts';
import { each, scene } from './scene.ts';

jest.setTimeout(120_000);

let s: Awaited<ReturnType<typeof scene>>;
beforeAll(async () => {
  s = await scene({ pool: { max_sessions: 2 }, reactions: { enabled: false } });
  await s.longthread.start();
});
afterAll(() => s[Symbol.asyncDispose]());

test('a long reply and a card arrive whole and once, through 429s, 5xx and lost responses', async () => {
  for (const { chat } of s.rooms) {
    chat.fail('open-thread', 'lost-response');
    for (const fault of ['lost-response', 'rate-limit', 'server-error'] as const) {
      chat.fail('post', fault);
      chat.fail('edit', fault);
    }
  }
  await each(s.ask('!stream 5000 100 20\n!gate card\n!ask touch $'), async (t) => {
    await t.shows('w1000 ');
    t.chat.fail('post', 'lost-response', 2);
    s.agent.open('card');
    await t.click('Allow once');
    await t.endsWith('ran: touch $');
    const words = t.text.match(/\bw\d+\b/g)?.slice(0, 1000);
    expect(words).toEqual(Array.from({ length: 1000 }, (_, n) => `w${n + 1}`));
    expect(t.count('🔐')).toBe(1);
  });
});

test('messages written while the socket is dead are answered once, before later ones', async () => {
  await each(s.ask('one $'), async (t) => {
    await t.endsWith('echo: one $');
    t.chat.dropSockets();
    t.say('two $');
    await t.shows('echo: two $');
    t.say('three $');
    await t.endsWith('echo: three $');
    expect(t.count('echo: two $')).toBe(1);
  });
});

test('a waiting approval gives up its pool slot, and still applies to its own action', async () => {
  const asking = s.ask('!ask rm $');
  await each(asking, (t) => t.card());
  const others = s.ask('!say in\n!gate both\n!say done $');
  await each(others, (t) => t.shows('in'));
  s.agent.open('both');
  await each(others, (t) => t.endsWith('done $'));

  await each(asking, async (t) => {
    await t.click('Allow once');
    await t.endsWith('ran: rm $');
    expect([s.ran(t.own('rm $')), t.count('🔐'), s.prompted(t.own('rm $'))]).toEqual([1, 1, 1]);
  });
});

test('the metrics count turns, delays, recoveries and 429s', async () => {
  const metrics = await (await fetch(`${s.longthread.httpUrl}/metrics`)).text();
  for (const { chat } of s.rooms) {
    for (const name of [
      'turns_total',
      'rate_limited_total',
      'prompt_wait_seconds_count',
      'first_text_seconds_count',
    ]) {
      expect(metrics).toMatch(
        new RegExp(`^longthread_${name}\\{platform="${chat.platform}".*\\} [1-9]`, 'm'),
      );
    }
  }
  expect(metrics).toContain('longthread_recoveries_total{kind="interrupted"} 2');
  expect(metrics).toMatch(/^longthread_pool_sessions [12]$/m);
  expect(metrics).toMatch(/^temporal_workflow_task_execution_latency/m);
});

test('a deleted thread or a lost permission ends the turn and its retries', async () => {
  const endings = () =>
    s.longthread.log.filter(({ msg, kind }) => msg === 'Turn ended' && kind !== 'finished');
  await each(s.ask('!stream 100000 10 100'), async (t) => {
    await t.shows('w1 ');
    t.chat.deleteThread(t.id);
  });
  await until(() => expect(endings()).toHaveLength(2), PATIENCE_MS);

  const threads = s.ask('!stream 100000 10 100');
  await each(threads, async (t) => {
    await t.shows('w1 ');
    t.chat.setWritable(false);
  });
  await until(() => expect(endings()).toHaveLength(4), PATIENCE_MS);
  expect(s.agent.events('cancel').length).toBeGreaterThanOrEqual(4);
  await each(threads, async (t) => {
    t.chat.setWritable(true);
    t.say('again $');
    await t.shows('echo: again $');
  });
});
