import { afterAll, beforeAll, expect, jest, test } from '@jest/globals';
import { Client } from '@temporalio/client';
import { pino } from 'pino';
import { loginToken, openSession } from '../../src/console/login.ts';
import { SEARCH_ATTRIBUTES } from '../../src/contracts/search-attributes.ts';
import { threadRef } from '../../src/gateways/slack/ids.ts';
import { SigningCodec } from '../../src/temporal/codec.ts';
import { prepareBridge, type Bridge } from '../support/conversation.ts';
import { Longthread } from '../support/longthread.ts';
import { startTemporal } from '../support/temporal.ts';
import { until } from '../support/until.ts';

jest.setTimeout(180_000);

const KEY = 'a key that both of them share';
const stack = new AsyncDisposableStack();
let bridge: Bridge;
let client: Client;

beforeAll(async () => {
  const server = stack.adopt(await startTemporal(), (env) => env.teardown());
  const dataConverter = { payloadCodecs: [new SigningCodec(KEY, pino({ level: 'silent' }))] };
  client = new Client({ connection: server.connection, dataConverter });
  const config = { temporal: { address: server.address, signing_key: KEY } };
  const simulator = { rateLimits: false };
  bridge = stack.use(await prepareBridge({ platforms: ['slack'], simulator, config }));
  await bridge.longthread.start('gateway');
});
afterAll(() => stack.disposeAsync());

async function api(path: string, body?: object): Promise<any> {
  const response = await fetch(`${bridge.longthread.httpUrl}/api/${path}`, {
    method: body ? 'POST' : 'GET',
    headers: {
      Authorization: `Bearer ${openSession(KEY, loginToken(KEY))}`,
      Origin: bridge.longthread.httpUrl,
    },
    body: JSON.stringify(body),
  });
  const answer: any = await response.json();
  return response.ok ? answer : { status: response.status, ...answer };
}

/** A thread as lists see it, on a queue that no worker reads. */
function seed(n: number, state: string) {
  const thread = threadRef('CSEED', `${n}.0`);
  return client.workflow.start('thread', {
    workflowId: `longthread:thread:slack:${thread.id}`,
    taskQueue: 'nobody',
    memo: { thread, title: `Seed number-${n}.`, state },
    typedSearchAttributes: [{ key: SEARCH_ATTRIBUTES.state, value: state }],
  });
}

test('with no worker, threads are paged and searched, and an old one that asks is first', async () => {
  const asking = await seed(0, 'asking');
  await Promise.all(Array.from({ length: 119 }, (_, n) => seed(n + 1, 'sleeping')));
  await until(async () => (await api('threads')).total === 120);

  const pages = await Promise.all([0, 1, 2].map((page) => api(`threads?page=${page}`)));
  const titles = pages.flatMap(({ rows }) => rows.map(({ title }: any) => title));
  expect([titles[0], new Set(titles).size]).toEqual(['Seed number-0.', 120]);
  expect((await api('threads?search=NUMBER-77.')).rows).toHaveLength(1);
  expect(await api('threads?page=99')).toMatchObject({ page: 2, pages: 3 });

  await asking.terminate();
  await until(async () => (await api('threads')).total === 119);
  expect((await api('agents')).hosts).toEqual([]);
});

test('bad input is refused, and says why', async () => {
  const refusals = await Promise.all([
    api('threads?page=-1'),
    api('usage?days=100000'),
    api('threads/slack:CSEED:1.0', { kind: 'use', agent: 'other' }),
    api('agents/login', { agent: 'node', platform: 'slack', userId: 'USTRANGER' }),
    api('threads/slack:none', { kind: 'reset' }),
    api('timers/schedule', { id: 'none', kind: 'run' }),
  ]);
  expect(refusals.map(({ status }) => status)).toEqual([400, 400, 400, 400, 404, 404]);
  expect(refusals[3].error).toContain('admin_users');
});

test('a worker that runs apart gives its agents and a masked log, until it is away', async () => {
  await using worker = await new Longthread(bridge.config).start('worker');
  await bridge.on('slack').mention(`Apart ${KEY}\n!tool read ${KEY}\n!say done`).shows('done');
  const [{ key, host }] = await until(async () => {
    const { rows } = await api('threads?search=apart');
    return Boolean(rows[0]?.host) && rows[0].state === 'idle' && rows;
  });
  const [thread, log] = await Promise.all([api(`threads/${key}`), api(`threads/${key}/log`)]);
  expect(thread.turns).toMatchObject([{ end: { ending: 'finished' } }]);
  expect(log.filter(({ tool }: any) => tool)).toHaveLength(1);
  expect(JSON.stringify([thread, log])).not.toContain(KEY);
  await until(async () => {
    const report = { pool: { sessions: 1 }, agents: [{ isInstalled: true }] };
    expect((await api('agents')).hosts).toMatchObject([{ name: host, report }]);
  });

  await until(async () => (await api('usage?days=2')).total.turns === 1);

  await worker.stop();
  const [agents, lost] = await Promise.all([api('agents'), api(`threads/${key}/log`)]);
  expect(agents.hosts.filter(({ report }: any) => report)).toEqual([]);
  expect(lost).toMatchObject({ status: 503, error: expect.stringContaining('is away') });
  expect((await api(`threads/${key}`)).turns).toHaveLength(1);
});
