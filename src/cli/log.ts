import { destination, pino, type Logger } from 'pino';
import type { Mask } from '../config/mask.ts';
import { SetupError } from '../config/setup-error.ts';
import { withoutProofs } from '../contracts/event-proof.ts';

const LEVELS = ['trace', 'debug', 'info', 'warn', 'error'];

/** Logs to standard error, with secrets masked: readable on a terminal, JSON elsewhere. */
export async function createLog(
  mask: Mask,
  env: NodeJS.ProcessEnv,
  onLine?: (line: string) => void,
): Promise<Logger> {
  const level = env.LONGTHREAD_LOG?.trim().toLowerCase() || 'info';
  if (!LEVELS.includes(level)) {
    throw new SetupError(`LONGTHREAD_LOG is "${level}". Use one of: ${LEVELS.join(', ')}.`);
  }
  const stream = process.stderr.isTTY
    ? (await import('pino-pretty')).default({ destination: 2, sync: true, singleLine: true })
    : destination({ dest: 2, sync: true });
  return pino(
    {
      level,
      base: undefined,
      formatters: { level: (label) => ({ level: label }) },
      hooks: {
        streamWrite(raw) {
          const line = withoutProofs(mask.text(raw));
          onLine?.(line);
          return line;
        },
      },
    },
    stream,
  );
}
