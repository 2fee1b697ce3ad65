import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from '@jest/globals';
import { Connection } from '@temporalio/client';
import { reservePort } from '../../src/config/ports.ts';
import { endableRetries } from '../../src/temporal/retries.ts';

test('a connection closes cleanly while a call to a server that is away waits for its retry', async () => {
  using unused = await reservePort({ key: 'port', port: 0, defaultPort: 19_233 });
  const retries = endableRetries(500);
  const address = `127.0.0.1:${unused.port}`;
  const connection = Connection.lazy({ address, interceptors: [retries.interceptor] });
  const outcome = connection.workflowService.getSystemInfo({}).catch(String);
  await sleep(300);
  await retries.end();
  await connection.close();
  expect(await outcome).toMatch(/UNAVAILABLE|CANCELLED/);
});
