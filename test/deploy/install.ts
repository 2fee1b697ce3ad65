import { mkdtempDisposable } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';

/** Has npm install longthread into an empty folder outside the checkout. */
export async function install(source: (folder: string) => Promise<string> | string) {
  await using stack = new AsyncDisposableStack();
  const { path } = stack.use(await mkdtempDisposable(join(tmpdir(), 'installed-')));
  // `npm test` hands down the checkout as the place to install into.
  const env = { npm_config_local_prefix: undefined };
  const flags = ['--prefix', path, '--prefer-offline', '--no-audit', '--no-fund'];
  await execa('npm', ['install', ...flags, await source(path)], { cwd: path, env });
  const installed = stack.move();
  return { path, [Symbol.asyncDispose]: () => installed.disposeAsync() };
}
