import { once } from 'node:events';
import { mkdtempDisposable, readFile } from 'node:fs/promises';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createServer } from 'node:tls';
import { expect, test } from '@jest/globals';
import { execa } from 'execa';
import { pino } from 'pino';
import { connectTemporal } from '../../src/temporal/connection.ts';
import { describeNeeding } from '../support/programs.ts';
import { startTemporal } from '../support/temporal.ts';

/** One certificate, from an authority of our own, serves both ends. */
async function makeCertificates(cwd) {
  const openssl = (args) =>
    execa('openssl', `req -x509 -newkey rsa:2048 -nodes ${args}`.split(' '), { cwd });
  await openssl('-subj /CN=authority -keyout ca.key -out ca.pem');
  await openssl(
    '-subj /CN=temporal.test -keyout key.pem -out cert.pem -CA ca.pem -CAkey ca.key ' +
      '-addext subjectAltName=DNS:temporal.test -addext basicConstraints=CA:FALSE',
  );
  return {
    ca_file: join(cwd, 'ca.pem'),
    cert_file: join(cwd, 'cert.pem'),
    key_file: join(cwd, 'key.pem'),
    server_name: 'temporal.test',
  };
}

describeNeeding(['openssl'], 'a server that demands a client certificate', () => {
  test('lets in both the client and the worker', async () => {
    await using stack = new AsyncDisposableStack();
    const tls = await makeCertificates(
      stack.use(await mkdtempDisposable(join(tmpdir(), 'tls-'))).path,
    );
    const server = stack.adopt(await startTemporal(), (started) => started.teardown());
    const proxy = createServer(
      {
        ca: await readFile(tls.ca_file),
        cert: await readFile(tls.cert_file),
        key: await readFile(tls.key_file),
        requestCert: true,
        ALPNProtocols: ['h2'],
      },
      (outside) => {
        const inside = connect(Number(server.address.split(':').at(-1)), '127.0.0.1');
        outside.pipe(inside).pipe(outside);
        outside.on('error', () => inside.destroy());
        inside.on('error', () => outside.destroy());
      },
    );
    stack.defer(() => void proxy.close());
    await once(proxy.listen(0, '127.0.0.1'), 'listening');

    await using temporal = await connectTemporal({
      settings: { address: `127.0.0.1:${proxy.address().port}`, namespace: 'default', tls },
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
