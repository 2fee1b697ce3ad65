import { afterAll, beforeAll, expect, jest, test } from '@jest/globals';
import type { TestWorkflowEnvironment } from '@temporalio/testing';
import { PATIENCE_MS } from '../support/conversation.ts';
import { Longthread } from '../support/longthread.ts';
import { startTemporal } from '../support/temporal.ts';
import { until } from '../support/until.ts';
import { each, scene } from './scene.ts';

jest.setTimeout(240_000);

let server: TestWorkflowEnvironment;
beforeAll(async () => void (server = await startTemporal()));
afterAll(() => server.teardown());

/** Bots with different names share nothing but the server. */
async function cluster(name: string) {
  const stack = new AsyncDisposableStack();
  const s = stack.use(
    await scene({
      name,
      temporal: { address: server.address, signing_key: 'a key that all of them share' },
      pool: { host_timeout_secs: 3 },
      reactions: { enabled: false },
    }),
  );
  return {
    ...s,
    start: (role: string) => stack.use(new Longthread(s.config)).start(role),
    [Symbol.asyncDispose]: () => stack.disposeAsync(),
  };
}

test('another worker takes over from a host that died, by a reload or else with a recap', async () => {
  await using c = await cluster('takeover');
  const [, doomed] = await Promise.all([c.start('gateway'), c.start('worker')]);
  const [working, forgotten] = [c.ask('one $'), c.ask('remember $')];
  await each(working, async (t) => {
    await t.endsWith('echo: one $');
    t.say('!say half of $\n!busy long-$');
    await t.shows('half of $');
  });
  await each(forgotten, (t) => t.endsWith('echo: remember $'));

  await Promise.all([doomed.stop('SIGKILL'), c.start('worker')]);
  for (const { text, sessionId } of c.agent.events('prompt')) {
    if (text.startsWith('remember')) c.agent.forget(sessionId);
  }
  await each(forgotten, (t) => t.say('what was it?'));

  await each(working, async (t) => {
    await t.endsWith('continuing');
    expect([t.count('host is gone'), t.count('half of $'), c.ran(t.own('long-$'))]).toEqual([
      1, 1, 1,
    ]);
    t.say('!history');
    await t.endsWith('history: one $');
  });
  await each(forgotten, async (t) => {
    await t.endsWith('echo: what was it?');
    expect(t.text).toMatch(/host is gone[^]*only a recap/);
    const briefs = c.agent.events('prompt').map(({ blocks }) => JSON.stringify(blocks));
    expect(briefs).toContainEqual(
      expect.stringMatching(t.own('thread_history.*alice: .*remember $.*what was')),
    );
  });
});

test('a host that comes back to find its turn moved ends that agent', async () => {
  await using c = await cluster('comeback');
  const [, frozen] = await Promise.all([c.start('gateway'), c.start('worker')]);
  const threads = c.ask('!say half\n!gate never');
  await each(threads, (t) => t.shows('half'));
  const agents = c.agent.events('prompt').map(({ pid }) => pid);

  process.kill(frozen.pid!, 'SIGSTOP');
  try {
    await c.start('worker');
    await each(threads, (t) => t.endsWith('continuing'));
  } finally {
    process.kill(frozen.pid!, 'SIGCONT');
  }
  await until(() => c.agent.running().every((pid) => !agents.includes(pid)), PATIENCE_MS);
  await each(threads, (t) => t.endsWith('continuing'));
});

test('two gateways that overlap in a rollout lose and double nothing', async () => {
  await using c = await cluster('rollout');
  const [older] = await Promise.all([c.start('gateway'), c.start('worker'), c.start('gateway')]);
  const threads = c.ask('m0 $');
  await each(threads, (t) => t.say('m1 $'));
  for (const n of [1, 2, 3, 4]) {
    await each(threads, (t) => t.shows(`echo: m${n} $`));
    if (n === 3) void older.stop();
    await each(threads, (t) => t.say(`m${n + 1} $`));
  }
  await each(threads, async (t) => {
    await t.endsWith('echo: m5 $');
    expect(t.text.match(/m\d/g)).toEqual(['m0', 'm1', 'm2', 'm3', 'm4', 'm5']);
  });
});
