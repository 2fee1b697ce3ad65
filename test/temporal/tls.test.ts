import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { pino } from 'pino';
import { connectTemporal } from '../../src/temporal/connection.ts';
import { startTlsProxy } from '../deploy/tls-proxy.ts';
import { describeNeeding } from '../support/programs.ts';
import { startTemporal } from '../support/temporal.ts';

describeNeeding(['openssl'], 'a server that demands a client certificate', () => {
  test('lets in both the client and the worker', async () => {
    await using stack = new AsyncDisposableStack();
    const server = stack.adopt(await startTemporal(), (started) => started.teardown());
    const { address, serverName, folder } = stack.use(await startTlsProxy(server.address));
    const tls = {
      ca_file: join(folder, 'ca.crt'),
      cert_file: join(folder, 'tls.crt'),
      key_file: join(folder, 'tls.key'),
      server_name: serverName,
    };

    await using temporal = await connectTemporal({
      settings: { address, namespace: 'default', tls },
      env: {},
      key: 'key',
      name: 'bot',
      log: pino({ level: 'silent' }),
    });
    const { workflowService } = await temporal.connectWorker();
    const { namespaceInfo } = await workflowService.describeNamespace({ namespace: 'default' });
    expect(namespaceInfo.name).toBe('default');
  });
});
