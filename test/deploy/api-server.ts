import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { mkdtempDisposable, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { ROOT } from './chart.ts';
import { freePort } from './free-port.ts';
import { Program } from './program.ts';

/** A real kube-apiserver on loopback. It validates, admits and stores; nothing runs the pods. */
export async function startApiServer() {
  await using stack = new AsyncDisposableStack();
  const { path: cwd } = stack.use(await mkdtempDisposable(join(tmpdir(), 'api-server-')));
  const env = { PATH: process.env.PATH, HOME: cwd, KUBECONFIG: join(cwd, 'kubeconfig') };
  function launch(line: string): Program {
    const program = new Program(line.split(/\s+/), { cwd, env });
    // Asked politely, the API server takes its time.
    stack.defer(async () => {
      await program.stop('SIGKILL');
    });
    return program;
  }
  const [etcd, peer, port] = [await freePort(), await freePort(), await freePort()];

  const token = randomUUID();
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  await writeFile(join(cwd, 'key.pem'), privateKey.export({ type: 'sec1', format: 'pem' }));
  await writeFile(join(cwd, 'tokens.csv'), `${token},admin,1,system:masters`);
  const cluster = { server: `https://127.0.0.1:${port}`, 'certificate-authority': 'apiserver.crt' };
  const kubeconfig = {
    clusters: [{ name: 'test', cluster }],
    users: [{ name: 'test', user: { token } }],
    contexts: [{ name: 'test', context: { cluster: 'test', user: 'test', namespace: 'bots' } }],
    'current-context': 'test',
  };
  await writeFile(env.KUBECONFIG, JSON.stringify(kubeconfig), { mode: 0o600 });

  const store = `http://127.0.0.1:${etcd}`;
  launch(`etcd --listen-client-urls=${store} --advertise-client-urls=${store}
    --listen-peer-urls=http://127.0.0.1:${peer}`);
  const server = launch(`kube-apiserver --etcd-servers=${store} --cert-dir=.
    --bind-address=127.0.0.1 --advertise-address=127.0.0.1 --secure-port=${port}
    --endpoint-reconciler-type=none --service-cluster-ip-range=10.0.0.0/24
    --token-auth-file=tokens.csv --authorization-mode=RBAC --service-account-issuer=test
    --service-account-key-file=key.pem --service-account-signing-key-file=key.pem`);

  const client = (program: string) => async (line: string, input?: object) => {
    const options = { cwd: ROOT, env, extendEnv: false, input: JSON.stringify(input ?? {}) };
    return (await execa(program, line.split(' '), options)).stdout;
  };
  const [kubectl, helm] = [client('kubectl'), client('helm')];
  await server.until('Serving securely');
  await server.until(async () => (await kubectl('get --raw /readyz')) === 'ok');

  const running = stack.move();
  return { kubectl, helm, [Symbol.asyncDispose]: () => running.disposeAsync() };
}
