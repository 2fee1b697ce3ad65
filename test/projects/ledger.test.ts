import type { TestWorkflowEnvironment } from '@temporalio/testing';
import { Worker } from '@temporalio/worker';
import { afterAll, beforeAll, expect, jest, test } from '@jest/globals';
import { Client } from '@temporalio/client';
import { pino } from 'pino';
import { projectWorkflowId, type Project } from '../../src/contracts/project.ts';
import { workflowBundle } from '../../src/temporal/bundle.ts';
import { SigningCodec } from '../../src/temporal/codec.ts';
import { Projects } from '../../src/temporal/projects.ts';
import { shopOn } from '../support/shop.ts';
import { startTemporal } from '../support/temporal.ts';
import { until } from '../support/until.ts';

jest.setTimeout(120_000);

const log = pino({ level: 'silent' });
const dataConverter = { payloadCodecs: [new SigningCodec('a key for these tests', log)] };
const SHOP: Project = {
  ...shopOn('first'),
  clonedByUs: false,
  settings: {},
  openedAt: 0,
  listensSince: 0,
};

let env: TestWorkflowEnvironment;
beforeAll(async () => void (env = await startTemporal()));
afterAll(() => env.teardown());

async function openShop() {
  const bot = `bot-${crypto.randomUUID()}`;
  const client = new Client({ connection: env.connection, dataConverter });
  async function gateway() {
    const projects = new Projects(
      { client, bot, closing: new AbortController().signal, log },
      'slack',
    );
    await projects.refresh();
    return projects;
  }
  const first = await gateway();
  await first.open('open', SHOP);
  return { bot, client, first, gateway, id: projectWorkflowId(bot, 'slack', 'C1') };
}

const set = (projects: Projects, eventId: string, values: Project['settings']) =>
  projects.ledgerOf('C1').change(eventId, { kind: 'set', at: 1, values, unset: [] });

test('with no worker, the next gateway knows every change, once, and none that is unsigned', async () => {
  const { first, gateway, id } = await openShop();
  await set(first, 'e1', { model: 'old' });
  await set(first, 'e2', { model: 'new' });
  await set(first, 'e1', { model: 'old' });
  const change = { kind: 'set', at: 1, values: { permissions: 'allow' }, unset: [] };
  await env.client.workflow.getHandle(id).signal('change', { eventId: 'e3', change });

  expect((await gateway()).all()).toEqual([{ ...SHOP, settings: { model: 'new' } }]);
});

test("two gateways at once keep, and come to know, each other's changes", async () => {
  const { first, gateway } = await openShop();
  const second = await gateway();
  await Promise.all([set(first, 'e1', { model: 'm' }), set(second, 'e2', { mode: 'plan' })]);
  await first.open('another', { ...SHOP, name: 'blog', channelId: 'C2' });

  const stop = new AbortController();
  const watching = second.keepFresh(stop.signal);
  await until(() => second.in('C2')?.name === 'blog');
  stop.abort();
  await watching;
  expect(second.in('C1')?.settings).toEqual({ model: 'm', mode: 'plan' });
});

test('a history stays short, and a repeat is still known after it has been cut', async () => {
  const { bot, client, first, gateway, id } = await openShop();
  const worker = await Worker.create({
    connection: env.nativeConnection,
    taskQueue: bot,
    workflowBundle: await workflowBundle(),
    dataConverter,
  });
  const handle = client.workflow.getHandle(id);
  await worker.runUntil(async () => {
    for (let n = 1; n <= 55; n++) await set(first, `e${n}`, { threadBudget: n });
    await set(first, 'e1', { threadBudget: 1 });
    await until(async () => !(await handle.describe()).raw.pendingWorkflowTask);
  });

  expect((await handle.describe()).historyLength).toBeLessThan(50);
  expect((await gateway()).in('C1')?.settings).toEqual({ threadBudget: 55 });
});
