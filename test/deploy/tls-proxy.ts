import { once } from 'node:events';
import { mkdtempDisposable, readFile } from 'node:fs/promises';
import { connect, type AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { createServer } from 'node:tls';
import { execa } from 'execa';

/** Puts mutual TLS before a port. One certificate, from an authority of its own, serves both ends. */
export async function startTlsProxy(address: string) {
  await using stack = new AsyncDisposableStack();
  const folder = stack.use(await mkdtempDisposable(join(tmpdir(), 'certificates-')));
  const serverName = 'temporal.test';
  for (const args of [
    '-subj /CN=authority -keyout ca.key -out ca.crt',
    `-subj /CN=${serverName} -keyout tls.key -out tls.crt -CA ca.crt -CAkey ca.key ` +
      `-addext subjectAltName=DNS:${serverName} -addext basicConstraints=CA:FALSE`,
  ]) {
    await execa('openssl', `req -x509 -newkey rsa:2048 -nodes ${args}`.split(' '), {
      cwd: folder.path,
    });
  }
  const read = (name: string) => readFile(join(folder.path, name), 'utf8');
  const [ca, cert, key] = [await read('ca.crt'), await read('tls.crt'), await read('tls.key')];

  const options = { ca, cert, key, requestCert: true, ALPNProtocols: ['h2'] };
  const proxy = createServer(options, (outside) => {
    const inside = connect(Number(address.split(':').at(-1)), '127.0.0.1');
    pipeline(outside, inside, outside, () => inside.destroy());
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  stack.defer(() => void proxy.close());
  const running = stack.move();
  return {
    address: `127.0.0.1:${(proxy.address() as AddressInfo).port}`,
    serverName,
    /** As a Kubernetes Secret has them. */
    files: { 'ca.crt': ca, 'tls.crt': cert, 'tls.key': key },
    /** Has those files, under the same names. */
    folder: folder.path,
    [Symbol.asyncDispose]: () => running.disposeAsync(),
  };
}
