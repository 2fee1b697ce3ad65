// Runs before anything is installed, so it imports only Node's own modules.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';

export const ROOT = resolve(import.meta.dirname, '..');

/** Set while we install, so that npm's `prepare` step does not build a dist/ that nobody needs. */
export const INSTALLING = 'LONGTHREAD_INSTALLING';

/** https://docs.npmjs.com/cli/configuring-npm/package-lock-json#packages */
interface Locked {
  version?: string;
  dev?: boolean;
  optional?: boolean;
  devOptional?: boolean;
}

export function hasDevPackages(): boolean {
  return readPackages('node_modules/.package-lock.json')
    .values()
    .some(({ dev }) => dev);
}

/** Brings node_modules in line with the lockfile, if it is not. Exits if npm fails. */
export function installPackages(need: 'runtime' | 'all'): void {
  const installed = readPackages('node_modules/.package-lock.json');
  const isStale = readPackages('package-lock.json')
    .entries()
    .filter(([path, { dev }]) => path !== '' && (need === 'all' || !dev))
    .some(([path, { version, optional, devOptional }]) =>
      installed.has(path) ? installed.get(path)?.version !== version : !optional && !devOptional,
    );
  if (!isStale) return;

  // Leaving them out would remove those that are there.
  const withDev = need === 'all' || hasDevPackages();
  console.error(`Installing ${withDev ? 'all packages' : 'the packages that longthread runs on'}…`);
  // Unlike `npm ci`, this keeps what is right already. It follows the lockfile just the same.
  const flags = ['--no-save', '--no-audit', '--no-fund', withDev ? '--include=dev' : '--omit=dev'];
  const { status, error } = spawnSync('npm', ['install', '--no-dry-run', ...flags], {
    cwd: ROOT,
    env: { ...process.env, [INSTALLING]: '1' },
    stdio: ['ignore', process.stderr, process.stderr],
  });
  if (status === 0) return;
  console.error(`Could not install the packages: ${error?.message ?? "see npm's message above"}.`);
  process.exit(status ?? 1);
}

function readPackages(lockfile: string): Map<string, Locked> {
  const path = join(ROOT, lockfile);
  if (!existsSync(path)) return new Map();
  return new Map(Object.entries<Locked>(JSON.parse(readFileSync(path, 'utf8')).packages));
}
