import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { Worker } from '@temporalio/worker';
import { workflowBundle } from '../../src/temporal/bundle.ts';
import { askWorkflow } from '../../src/temporal/query.ts';
import { startTemporal } from '../support/temporal.ts';

test('a query that overtakes a task does not make the workflow run it ahead of time', async () => {
  await using stack = new AsyncDisposableStack();
  const server = stack.adopt(await startTemporal(), (started) => started.teardown());
  const taskQueue = 'clock';
  const options = {
    connection: server.nativeConnection,
    workflowBundle: await workflowBundle(join(import.meta.dirname, 'clock-workflow.ts')),
    taskQueue,
  };
  const handle = await server.client.workflow.start('clock', {
    taskQueue,
    workflowId: 'clock',
    args: [[]],
  });
  await (await Worker.create(options)).runUntil(handle.query('times'));

  // With no worker, the query waits in the server, and the signal lands behind it.
  const early = askWorkflow(() => handle.query<number[]>('times'));
  const next = await Worker.create(options);
  const sentAt = Date.now();
  await handle.signal('tick');
  const times = await next.runUntil(async () => {
    await early;
    return askWorkflow(() => handle.query<number[]>('times'));
  });

  // Run for the query, the signal would have had the time of the task before.
  expect(times).toHaveLength(1);
  expect(times[0]).toBeGreaterThanOrEqual(sentAt);

  // Its last task asked for nothing, which must not pass for one that has not ended.
  await (
    await Worker.create(options)
  ).runUntil(async () => {
    expect(await handle.query('times')).toEqual(times);
    await handle.signal('tick');
    expect(await askWorkflow(() => handle.query('times'))).toHaveLength(2);
  });
});
