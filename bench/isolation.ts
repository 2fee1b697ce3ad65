import { spawnSync } from 'node:child_process';
import { networkInterfaces } from 'node:os';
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
