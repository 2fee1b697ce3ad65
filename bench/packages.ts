// The peers are packages of their own, so that nothing else ever needs them.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';

/** npm writes this file last, so an install that was cut short does not count. */
export const isInstalled = (folder: string): boolean =>
  existsSync(join(folder, 'node_modules/.package-lock.json'));

/** Returns whether the folder's packages are there now. */
export function installIn(folder: string, what: string): boolean {
  if (isInstalled(folder)) return true;
  console.error(`Installing ${what}…`);
  spawnSync('npm', ['ci', '--ignore-scripts', '--no-audit', '--no-fund'], {
    cwd: folder,
    stdio: ['ignore', process.stderr, process.stderr],
  });
  return isInstalled(folder);
}
