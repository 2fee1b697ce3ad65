import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import { join } from 'node:path';
import { findProgram } from '../src/config/find-program.ts';

const INSIDE = 'BENCH_IN_NAMESPACE';
const THEN_RUN = ['sh', '-c', 'ip link set lo up && exec "$@"', 'sh'];

/**
 * Runs this program again in a network namespace that has only loopback. It returns only when it is
 * already there, or with the reason why that cannot be done. `prepare` still has the network.
 */
export function isolate(prepare: () => void): string | undefined {
  if (process.env[INSIDE]) {
    const addresses = Object.values(networkInterfaces()).flat();
    return addresses.every((each) => each?.internal) ? undefined : 'the network is within reach';
  }
  const unshare = findProgram('unshare', process.env);
  if (!unshare || !process.execve) return 'a network namespace needs Linux and `unshare`';
  const flags = [...(process.getuid?.() === 0 ? [] : ['--map-root-user']), '--net', ...THEN_RUN];
  const trial = spawnSync(unshare, [...flags, 'true'], { encoding: 'utf8' });
  if (trial.status !== 0) return `no network namespace could be made (${trial.stderr.trim()})`;
  prepare();
  process.execve(unshare, [unshare, ...flags, ...process.argv], { ...process.env, [INSIDE]: '1' });
}

/** npm writes this file last, so an install that was cut short does not count. */
export const hasPeers = (): boolean =>
  existsSync(join(import.meta.dirname, 'node_modules/.package-lock.json'));

/** The peers are a package of their own, so that nothing else ever needs them. */
export function installPeers(): void {
  if (hasPeers()) return;
  console.error('Installing the peers…');
  spawnSync('npm', ['ci', '--ignore-scripts', '--no-audit', '--no-fund'], {
    cwd: import.meta.dirname,
    stdio: ['ignore', process.stderr, process.stderr],
  });
}
