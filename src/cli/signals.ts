import type { Logger } from 'pino';

/** `npm start` passes on a Ctrl-C that the terminal has already sent. That is not a second one. */
const ECHO_MS = 500;

/** The first SIGINT or SIGTERM asks for a shutdown; the next gives up waiting for running turns. */
export function stopSignals(log: Logger): { asked: Promise<void>; askedAgain: Promise<void> } {
  const first = Promise.withResolvers<void>();
  const second = Promise.withResolvers<void>();
  let askedAt: number | undefined;
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    process.on(signal, () => {
      if (askedAt === undefined)
        log.info({ signal }, 'Shutting down. Send it again to hand running turns over now.');
      else if (Date.now() - askedAt > ECHO_MS) second.resolve();
      askedAt ??= Date.now();
      first.resolve();
    });
  }
  return { asked: first.promise, askedAgain: second.promise };
}
