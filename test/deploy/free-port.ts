import { randomInt } from 'node:crypto';
import { reservePort } from '../../src/config/ports.ts';

/**
 * For a program that must be told its port. It is below those that the system hands out, so that no
 * connection takes it first, and not reserved, since longthread would then find it taken.
 */
export async function freePort(): Promise<number> {
  using free = await reservePort({ key: 'port', port: 0, defaultPort: randomInt(12_000, 32_000) });
  return free.port;
}
