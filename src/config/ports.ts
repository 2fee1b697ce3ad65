import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { SetupError } from './setup-error.ts';

const LOOPBACK = '127.0.0.1';
const PORTS_TO_TRY = 200;

export interface PortRequest {
  /** The setting's full name, such as `[http] port`. */
  key: string;
  /** What the operator set, if anything. 0 means any free port. */
  port: number | undefined;
  defaultPort: number;
  host?: string;
}

/** A port that no other longthread will choose until this is disposed of. */
export interface ReservedPort extends Disposable {
  port: number;
  /** For the start-up lines, when the port is not the default that was asked for. */
  note?: string;
}

/** A default port that is taken moves up to the next free one. A port that was set never moves. */
export async function reservePort(request: PortRequest): Promise<ReservedPort> {
  const { key, defaultPort, host = LOOPBACK } = request;
  if (request.port) {
    const reserved = await tryToReserve(request.port, host, key);
    if (reserved) return reserved;
    throw new SetupError(
      `Port ${request.port} is in use. Stop the program that has it, or change ${key}.`,
    );
  }
  for (let port = defaultPort; port < defaultPort + PORTS_TO_TRY; port++) {
    const reserved = await tryToReserve(port, host, key);
    if (!reserved) continue;
    if (port === defaultPort || request.port === 0) return reserved;
    return { ...reserved, note: `Port ${defaultPort} is in use, so ${key} moved to ${port}.` };
  }
  throw new SetupError(`No port near ${defaultPort} is free. Set ${key} to a free one.`);
}

/**
 * A TCP port lies free until its server is up, and again while that restarts. So longthreads also
 * hold the UDP port of the same number, as a claim that the system drops when its owner dies.
 */
async function tryToReserve(
  port: number,
  host: string,
  key: string,
): Promise<ReservedPort | undefined> {
  const claim = createSocket('udp4').unref();
  try {
    await once(claim.bind(port, LOOPBACK), 'listening');
    const probe = createServer((socket) => socket.destroy());
    await once(probe.listen(port, host), 'listening');
    await once(probe.close(), 'close');
    return { port, [Symbol.dispose]: () => claim.close() };
  } catch (error) {
    claim.close();
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'EADDRINUSE') return undefined;
    throw new SetupError(`Cannot listen on ${host}:${port} (${code}). Change ${key} or its host.`, {
      cause: error,
    });
  }
}
