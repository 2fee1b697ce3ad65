import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { activityInfo, heartbeat } from '@temporalio/activity';
import { Client } from '@temporalio/client';
import { ApplicationFailure } from '@temporalio/common';
import { Worker } from '@temporalio/worker';
import { pino } from 'pino';
import { workflowBundle } from '../../src/temporal/bundle.ts';
import { SigningCodec } from '../../src/temporal/codec.ts';
import { connectTemporal } from '../../src/temporal/connection.ts';
import { externalAddress } from '../../src/temporal/target.ts';
import { externalTarget } from '../../src/temporal/target.ts';
import { startTemporal } from '../support/temporal.ts';
import { until } from '../support/until.ts';

const log = pino({ level: 'silent' });
const settings = { namespace: 'default' };
const namespace = 'default';
const taskQueue = 'signing';
const stack = new AsyncDisposableStack();
const echoed = [];
let server, client, keyless, workflows, dataConverter;

const activities = {
  async echo(input) {
    echoed.push({ input, workflowId: activityInfo().workflowExecution.workflowId });
    return input;
  },
  async resume(progress) {
    if (activityInfo().heartbeatDetails) return activityInfo().heartbeatDetails;
    heartbeat(progress);
    throw new Error('Try again');
  },
  async fail(detail) {
    throw ApplicationFailure.nonRetryable('No good', 'Broken', detail);
  },
};

const connect = (options) =>
  connectTemporal({ settings, env: {}, key: 'our key', name: 'bot', log, ...options });

beforeAll(async () => {
  server = stack.adopt(await startTemporal(), (started) => started.teardown());
  keyless = server.client;
  const temporal = stack.use(await connect({ address: server.address }));
  ({ client, dataConverter } = temporal);
  workflows = await workflowBundle(join(import.meta.dirname, 'signing-workflows.ts'));
  const worker = await Worker.create({
    connection: await temporal.connectWorker(),
    workflowBundle: workflows,
    taskQueue,
    activities,
  });
  const running = worker.run();
  stack.defer(async () => {
    worker.shutdown();
    await running;
  });
}, 180_000);
afterAll(() => stack.disposeAsync());

const start = (type, args, options = {}, by = client) =>
  by.workflow.start(type, { taskQueue, workflowId: randomUUID(), args, ...options });
const run = async (order) => (await start('run', [order])).result();
const ranFor = (handle) => echoed.filter(({ workflowId }) => workflowId === handle.workflowId);

function eventOf(handle, kind) {
  return until(async () => {
    const { events } = await handle.fetchHistory();
    return events.find((event) => event[`${kind}EventAttributes`])[`${kind}EventAttributes`];
  });
}

function signalRaw({ workflowId }, input) {
  return keyless.workflowService.signalWorkflowExecution({
    namespace,
    workflowExecution: { workflowId },
    signalName: 'note',
    input,
  });
}

describe('a signal reaches its handler as undefined, and the workflow goes on, when it', () => {
  const note = { note: 'forged' };
  async function genuineInput(handle) {
    await handle.signal('note', note);
    return (await eventOf(handle, 'workflowExecutionSignaled')).input;
  }

  test.each([
    [
      'is unsigned',
      ({ workflowId }) => keyless.workflow.getHandle(workflowId).signal('note', note),
    ],
    [
      'is signed with another key',
      ({ workflowId }) =>
        new Client({
          connection: server.connection,
          dataConverter: { payloadCodecs: [new SigningCodec('another key', log)] },
        }).workflow
          .getHandle(workflowId)
          .signal('note', note),
    ],
    [
      'was copied from another workflow',
      async (handle) => signalRaw(handle, await genuineInput(await start('listen', [[]]))),
    ],
    [
      "is the result of one of the workflow's own activities",
      async (handle) => signalRaw(handle, (await eventOf(handle, 'activityTaskCompleted')).result),
    ],
    ['has no payload', (handle) => signalRaw(handle, undefined)],
    ['has an empty payload', (handle) => signalRaw(handle, { payloads: [{}] })],
    [
      'is not even JSON',
      (handle) =>
        signalRaw(handle, {
          payloads: [{ metadata: { encoding: Buffer.from('json/plain') }, data: Buffer.from('{') }],
        }),
    ],
  ])('%s', async (_, send) => {
    const handle = await start('listen', [[]]);
    await send(handle);
    await handle.signal('note', { note: 'genuine' });
    expect(await handle.query('heard')).toEqual(['unusable undefined', 'genuine']);
  });

  test.each([
    ['data', (payload) => (payload.data = Buffer.from('{"note":"changed"}'))],
    ['metadata', (payload) => (payload.metadata.encoding = Buffer.from('binary/plain'))],
  ])('had its %s changed', async (_, change) => {
    const handle = await start('listen', [[]]);
    const input = await genuineInput(handle);
    change(input.payloads[0]);
    await signalRaw(handle, input);
    expect(await handle.query('heard')).toEqual(['forged', 'unusable undefined']);
  });
});

describe('someone without the key', () => {
  const refused = { cause: { type: 'UnsignedInput' } };

  test.each([[[]], [['input']]])('cannot run a workflow (arguments: %j)', async (args) => {
    const handle = await start('needsNoInput', args, {}, keyless);
    await expect(handle.result()).rejects.toMatchObject(refused);
    expect(ranFor(handle)).toEqual([]);
  });

  test("cannot clone a thread under the id of a Schedule's run", async () => {
    const original = await start('listen', [[]], { workflowId: 'bot:thread:discord:1' });
    const workflowId = `${original.workflowId}-2030-01-01T00:00:00Z`;
    await keyless.workflowService.startWorkflowExecution({
      namespace,
      workflowId,
      requestId: randomUUID(),
      workflowType: { name: 'listen' },
      taskQueue: { name: taskQueue },
      input: (await eventOf(original, 'workflowExecutionStarted')).input,
    });
    await expect(client.workflow.getHandle(workflowId).result()).rejects.toMatchObject(refused);
  });

  test('cannot run an activity from a workflow on a worker of their own', async () => {
    const worker = await Worker.create({
      connection: server.nativeConnection,
      workflowBundle: workflows,
      taskQueue: 'keyless',
    });
    await worker.runUntil(async () => {
      for (const input of [[], ['command']]) {
        const order = { activity: 'echo', input, taskQueue };
        const handle = await start('run', [order], { taskQueue: 'keyless' }, keyless);
        await expect(handle.result()).rejects.toMatchObject({ cause: refused });
        expect(ranFor(handle)).toEqual([]);
      }
    });
  });

  test("cannot supply an activity's result", async () => {
    const handle = await start('run', [{ activity: 'echo', input: ['x'], taskQueue: 'idle' }]);
    const { activityId } = await eventOf(handle, 'activityTaskScheduled');
    await keyless.activity.complete({ workflowId: handle.workflowId, activityId }, 'approved');
    expect(await handle.result()).toEqual({});
  });
});

describe('with signing on', () => {
  test('state, memos and summaries survive continue-as-new, and the history replays', async () => {
    const handle = await start('listen', [[]], {
      memo: { title: 'Hi' },
      staticSummary: 'A thread',
    });
    expect(await (await handle.describe()).staticSummary()).toBe('A thread');
    await handle.signal('note', { note: 'continue' });
    await until(async () => expect(await handle.query('heard')).toEqual(['continue', 'continued']));
    await handle.signal('note', { note: 'more' });

    const query = `WorkflowId = '${handle.workflowId}' AND ExecutionStatus = 'Running'`;
    await until(async () => {
      const [listed] = await Array.fromAsync(client.workflow.list({ query }));
      expect(listed.memo).toEqual({ title: 'Hi', count: 3 });
    });
    await Worker.runReplayHistory(
      { workflowBundle: workflows, dataConverter },
      await handle.fetchHistory(),
      handle.workflowId,
    );
  });

  test('payloads and summaries stay readable without the key, as in the UI', async () => {
    const handle = await start('run', [{ activity: 'echo', input: ['plain'] }]);
    expect(await keyless.workflow.getHandle(handle.workflowId).result()).toEqual({
      result: 'plain',
    });
    const { events } = await handle.fetchHistory();
    const { summary } = events.find((event) => event.userMetadata?.summary).userMetadata;
    expect(Buffer.from(summary.data).toString()).toBe('"An activity"');
  });

  test('local activities run', async () => {
    expect(await run({ activity: 'echo', input: [false], isLocal: true })).toEqual({
      result: false,
    });
  });

  test("a retry gets the last attempt's heartbeat details", async () => {
    expect(await run({ activity: 'resume', input: ['half'] })).toEqual({ result: 'half' });
  });

  test('failures keep their details', async () => {
    await expect(run({ activity: 'fail', input: ['why'] })).rejects.toMatchObject({
      cause: { cause: { message: 'No good', type: 'Broken', details: ['why'] } },
    });
  });

  test('a Schedule starts cron jobs with their arguments', async () => {
    const schedule = await client.schedule.create({
      scheduleId: 'daily',
      spec: {},
      state: { triggerImmediately: true },
      action: {
        type: 'startWorkflow',
        workflowId: 'bot:cron:daily',
        workflowType: 'run',
        taskQueue,
        args: [{ activity: 'echo', input: ['good morning'] }],
      },
    });
    const workflowId = await until(
      async () => (await schedule.describe()).info.recentActions[0].action.workflow.workflowId,
    );
    expect(await client.workflow.getHandle(workflowId).result()).toEqual({
      result: 'good morning',
    });
  });
});

describe('connecting', () => {
  const refusal = (text) => ({ name: 'SetupError', message: expect.stringContaining(text) });

  test('a wrong key is refused, even after the marker was terminated', async () => {
    const options = { address: server.address, name: 'keyed' };
    await using _first = await connect(options);
    const wrong = () => connect({ ...options, key: 'another key' });
    await expect(wrong()).rejects.toMatchObject(refusal('signing_key'));

    const marker = keyless.workflow.getHandle('keyed:key');
    await marker.terminate();
    await expect(wrong()).rejects.toMatchObject(refusal('signing_key'));
    await using _again = await connect(options);
    expect((await marker.describe()).status.name).toBe('RUNNING');
  });

  test('of two first starts with different keys, one wins', async () => {
    const results = await Promise.allSettled(
      ['one', 'two'].map(async (key) =>
        stack.use(await connect({ address: server.address, name: 'raced', key })),
      ),
    );
    expect(results.filter(({ status }) => status === 'fulfilled')).toHaveLength(1);
  });

  test("Temporal's own variables name a server, and an unknown namespace is explained", async () => {
    const env = { TEMPORAL_ADDRESS: server.address, TEMPORAL_NAMESPACE: 'absent' };
    expect(externalAddress(settings, env)).toBe(server.address);
    await expect(connect({ env })).rejects.toMatchObject(refusal('no namespace "absent"'));
  });

  test('the embedded server ignores variables that are meant for another', async () => {
    const env = { TEMPORAL_API_KEY: 'key', TEMPORAL_NAMESPACE: 'absent' };
    expect(externalAddress(settings, { ...env, TEMPORAL_ADDRESS: '' })).toBeUndefined();
    await using temporal = await connect({ env, address: server.address });
    expect(temporal.namespace).toBe('default');
  });

  test('a server that cannot be reached is explained', async () => {
    const withTls = { ...settings, address: server.address, tls: true };
    await expect(connect({ settings: withTls })).rejects.toMatchObject(refusal('Cannot reach'));
  });

  test('our settings win over the variables, and an API key turns TLS on', () => {
    const ours = { address: 'ours:7233', namespace: 'team', api_key: 'our-key' };
    const env = { TEMPORAL_ADDRESS: 'theirs:7233', TEMPORAL_NAMESPACE: 'x', TEMPORAL_API_KEY: 'y' };
    expect(externalTarget(ours, env)).toMatchObject({
      namespace: 'team',
      options: { address: 'ours:7233', apiKey: 'our-key', tls: true },
    });
  });

  test('a missing certificate file is named', () => {
    const tls = { ca_file: '/absent/ca.pem' };
    expect(() => externalTarget({ ...settings, tls }, {})).toThrow('/absent/ca.pem');
  });
});
