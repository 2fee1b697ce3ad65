import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { mkdir, mkdtempDisposable, readdir, readFile, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { execa } from 'execa';
import { findTemporalCli } from '../../src/temporal/cli.ts';

const arch = process.arch === 'x64' ? 'amd64' : process.arch;
const archiveName = `temporal_cli_1.7.0_${process.platform}_${arch}.tar.gz`;
let stack, home, files, requests, progress, find;

async function writeProgram(folder, name, script) {
  await mkdir(join(home, folder), { recursive: true });
  await writeFile(join(home, folder, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  return join(home, folder, name);
}

beforeEach(async () => {
  stack = new AsyncDisposableStack();
  home = stack.use(await mkdtempDisposable(join(tmpdir(), 'cli-'))).path;
  await writeProgram('release', 'temporal', 'echo downloaded');
  await execa('tar', ['-czf', archiveName, '-C', 'release', 'temporal'], { cwd: home });
  const archive = await readFile(join(home, archiveName));
  files = {
    [`/v1.7.0/${archiveName}`]: archive,
    '/v1.7.0/checksums.txt': `${createHash('sha256').update(archive).digest('hex')}  ${archiveName}\n`,
  };
  requests = 0;
  progress = [];
  const server = createServer(({ url }, response) => {
    requests++;
    response.statusCode = url in files ? 200 : 404;
    response.end(files[url]);
  });
  await once(stack.use(server).listen(0, '127.0.0.1'), 'listening');
  find = (env = {}) =>
    findTemporalCli(
      { XDG_CACHE_HOME: join(home, 'cache'), PATH: join(home, 'bin'), ...env },
      (line) => progress.push(line),
      `http://127.0.0.1:${server.address().port}`,
    );
});
afterEach(() => stack.disposeAsync());

test('TEMPORAL_CLI comes first, and is an error when it names nothing', async () => {
  const named = await writeProgram('own', 'temporal', '');
  expect(await find({ TEMPORAL_CLI: named })).toBe(named);
  await expect(find({ TEMPORAL_CLI: home })).rejects.toThrow('not a program');
  expect(requests).toBe(0);
});

test('the pinned version is downloaded once, with progress, in preference to PATH', async () => {
  await writeProgram('bin', 'temporal', 'echo on PATH');
  const cli = await find();
  expect((await execa(cli, [])).stdout).toBe('downloaded');
  expect(progress).toContain('Downloaded 100%');
  expect(await find()).toBe(cli);
  expect(requests).toBe(2);
});

test('two first starts at once both get it', async () => {
  const [first, second] = await Promise.all([find(), find()]);
  expect(second).toBe(first);
  expect(await readdir(join(home, 'cache/longthread'))).toEqual(['temporal-1.7.0']);
});

test('a damaged download is refused, and leaves nothing behind', async () => {
  files[`/v1.7.0/${archiveName}`] = 'damaged';
  await expect(find()).rejects.toThrow(/does not match its checksum.*TEMPORAL_CLI/);
  expect(await readdir(join(home, 'cache/longthread'))).toEqual([]);
});

test('when micromamba and the download both fail, the one on PATH is used', async () => {
  await writeProgram('bin', 'micromamba', 'echo no such package >&2; exit 1');
  const installed = await writeProgram('bin', 'temporal', '');
  files = {};
  expect(await find()).toBe(installed);
  expect(progress.join('\n')).toMatch(/no such package[^]*answered 404/);
});
