import { once } from 'node:events';
import { mkdtempDisposable, readdir, readFile, stat, writeFile } from 'node:fs/promises';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { execa } from 'execa';
import { pino } from 'pino';
import { reservePort } from '../../src/config/ports.ts';
import { openStateDir } from '../../src/config/state-dir.ts';
import { connectTemporal } from '../../src/temporal/connection.ts';
import { startEmbeddedTemporal } from '../../src/temporal/embedded.ts';
import { describeNeeding } from '../support/programs.ts';
import { temporalCli } from '../support/temporal.ts';
import { until } from '../support/until.ts';

const log = pino({ level: 'silent' });
const settings = { namespace: 'default', retention_days: 30 };
let stack, stateDir;

beforeEach(async () => {
  stack = new AsyncDisposableStack();
  stateDir = await scratch();
});
afterEach(() => stack.disposeAsync());

async function scratch() {
  return stack.use(await mkdtempDisposable(join(tmpdir(), 'state dir '))).path;
}

async function start(options = {}) {
  const cli = await temporalCli();
  return stack.use(await startEmbeddedTemporal({ cli, stateDir, settings, log, ...options }));
}

async function clientOf({ address }, key = 'key') {
  return stack.use(await connectTemporal({ settings, env: {}, address, key, name: 'bot', log }))
    .client;
}

async function serverPids() {
  const { stdout } = await execa('ps', ['-xww', '-o', 'pid=,args='], { lines: true });
  return stdout
    .filter((line) => line.includes(`--db-filename ${stateDir}`))
    .map((line) => Number.parseInt(line));
}

async function takePort() {
  const server = stack.use(createServer().listen(0, '127.0.0.1'));
  await once(server, 'listening');
  return server.address().port;
}

/** Another process that holds the state_dir and runs a server on it. */
async function startLongthread() {
  const source = (path) => JSON.stringify(join(import.meta.dirname, '../../src', path));
  const script = `
    import { openStateDir } from ${source('config/state-dir.ts')};
    import { startEmbeddedTemporal } from ${source('temporal/embedded.ts')};
    const options = ${JSON.stringify({ cli: await temporalCli(), stateDir, settings })};
    globalThis.held = await openStateDir(options.stateDir);
    process.on('SIGINT', () => console.log('draining'));
    console.log((await startEmbeddedTemporal({ ...options, log: { debug() {} } })).address);`;
  const child = execa('node', ['--input-type=module', '-e', script], {
    reject: false,
    detached: true,
    env: { BOT_TOKEN: 'secret' },
  });
  stack.defer(() => void child.kill('SIGKILL'));
  const [address] = await once(child.stdout, 'data');
  return { child, address: String(address).trim() };
}

test('a state_dir is private, and keeps its own host name and key', async () => {
  const path = join(stateDir, 'new/state');
  const first = await openStateDir(path);
  await first[Symbol.asyncDispose]();
  await using again = await openStateDir(path);
  await using other = await openStateDir(await scratch());

  expect(again).toMatchObject({ hostName: first.hostName, signingKey: first.signingKey });
  expect(other.hostName).not.toBe(first.hostName);
  expect(other.signingKey).not.toBe(first.signingKey);
  expect((await stat(path)).mode & 0o777).toBe(0o700);
  expect((await stat(join(path, 'signing-key'))).mode & 0o777).toBe(0o600);
});

test('a state_dir from a newer longthread, or one that cannot be made, is refused', async () => {
  await writeFile(join(stateDir, 'format'), '2');
  await expect(openStateDir(stateDir)).rejects.toThrow('newer longthread');
  await expect(openStateDir(join(stateDir, 'format/below'))).rejects.toThrow('Set state_dir');
});

test('a default port that is taken moves, and one that was set is an error', async () => {
  const port = await takePort();
  using moved = await reservePort({ key: '[http] port', defaultPort: port });
  expect(moved.note).toBe(`Port ${port} is in use, so [http] port moved to ${moved.port}.`);
  await expect(start({ settings: { ...settings, ui_port: port } })).rejects.toThrow(
    `Port ${port} is in use. Stop the program that has it, or change [temporal] ui_port.`,
  );
});

test('servers that start at once get ports of their own', async () => {
  const otherDir = await scratch();
  const servers = await Promise.all([start(), start({ stateDir: otherDir })]);
  // Two keys under one name would clash on one server.
  await Promise.all(servers.map((server, index) => clientOf(server, `key ${index}`)));
  expect(servers[0].uiUrl).not.toBe(servers[1].uiUrl);
});

test('a program that is not Temporal is named', async () => {
  await expect(start({ cli: process.execPath })).rejects.toThrow('not a working Temporal CLI');
});

test('a first start that was cut short does not spoil the next', async () => {
  await writeFile(join(stateDir, 'temporal.db.version'), 'unfinished');
  await writeFile(join(stateDir, 'temporal.db'), '');
  const client = await clientOf(await start());
  expect((await client.workflow.getHandle('bot:key').describe()).status.name).toBe('RUNNING');
});

describeNeeding(['ps', 'ss'], 'the embedded server', () => {
  test('listens on loopback only, with its UI, retention and search attributes', async () => {
    const server = await start();
    const { connection, workflowService } = await clientOf(server);

    const { config } = await workflowService.describeNamespace({ namespace: 'default' });
    expect(Number(config.workflowExecutionRetentionTtl.seconds)).toBe(30 * 86_400);
    const { customAttributes } = await connection.operatorService.listSearchAttributes({
      namespace: 'default',
    });
    expect(customAttributes).toMatchObject({ LongthreadState: 2, LongthreadAgent: 2 });
    expect((await fetch(server.uiUrl)).status).toBe(200);

    const [pid] = await serverPids();
    const { stdout } = await execa('ss', ['-Hltnp'], { lines: true });
    const sockets = stdout.filter((line) => line.includes(`pid=${pid},`));
    expect(new Set(sockets.map((line) => line.split(/\s+/)[3].replace(/:\d+$/, '')))).toEqual(
      new Set(['127.0.0.1']),
    );
  });

  test('comes back on its port with its data when killed, and ends with us', async () => {
    const server = await start();
    const marker = (await clientOf(server)).workflow.getHandle('bot:key');
    const [pid] = await serverPids();
    process.kill(pid, 'SIGKILL');
    await until(async () => !(await serverPids()).includes(pid));

    await until(async () => expect((await marker.describe()).status.name).toBe('RUNNING'));
    await server[Symbol.asyncDispose]();
    expect(await serverPids()).toEqual([]);
  });

  test('outlives Ctrl-C; after kill -9 the next start ends it and backs up for a new version', async () => {
    const { child, address } = await startLongthread();
    await expect(openStateDir(stateDir)).rejects.toThrow('already running');
    process.kill(-Number(child.pid), 'SIGINT');
    await once(child.stdout, 'data');
    await clientOf({ address });
    const [orphan] = await serverPids();
    expect(await readFile(`/proc/${orphan}/environ`, 'utf8')).not.toContain('BOT_TOKEN');
    child.kill('SIGKILL');
    await child;
    expect(await serverPids()).toEqual([orphan]);

    await writeFile(join(stateDir, 'temporal.db.version'), '1.30.0');
    stack.use(await openStateDir(stateDir));
    const server = await start();
    expect(await serverPids()).toEqual([expect.any(Number)]);
    expect(await serverPids()).not.toContain(orphan);
    await expect(clientOf(server, 'another key')).rejects.toThrow('another signing key');

    const copy = (await readdir(stateDir)).find((name) => /1\.30\.0.*backup$/.test(name));
    expect(server.notes.at(-1)).toContain(copy);
    using database = new DatabaseSync(join(stateDir, copy));
    const saved = database.prepare('SELECT workflow_id FROM current_executions').all();
    expect(saved.map((row) => row.workflow_id)).toContain('bot:key');
  });
});
