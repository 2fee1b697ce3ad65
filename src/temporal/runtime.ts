import { DefaultLogger, Runtime } from '@temporalio/worker';
import type { Logger } from 'pino';
import { QUERY_TOO_EARLY } from '../contracts/queries.ts';

/** The SDK's INFO lines, such as each change of a worker's state, are of no use to an operator. */
const LEVELS = {
  TRACE: 'trace',
  DEBUG: 'trace',
  INFO: 'debug',
  WARN: 'warn',
  ERROR: 'error',
} as const;

/** Call once, before the first worker connects. It leaves SIGINT and SIGTERM to the caller. */
export function installRuntime(log: Logger, metricsAddress?: string): void {
  const logger = new DefaultLogger(
    log.isLevelEnabled('trace') ? 'DEBUG' : 'INFO',
    ({ level, message, meta: { error, ...meta } = {} }) => {
      // A host's own queue is meant to carry activities alone.
      if (message.startsWith('No workflows registered')) return;
      // A query that is turned away on purpose is sent again, and is no fault.
      if (`${error} ${meta.failure}`.includes(QUERY_TOO_EARLY)) return log.debug(meta, message);
      const ours = level === 'INFO' && meta.sdkComponent === 'workflow';
      log[ours ? 'info' : LEVELS[level]]({ ...meta, taskToken: undefined, err: error }, message);
    },
  );
  Runtime.install({
    logger,
    shutdownSignals: [],
    telemetryOptions: {
      logging: { filter: { core: 'WARN', other: 'ERROR' }, forward: {} },
      metrics: metricsAddress
        ? {
            prometheus: {
              bindAddress: metricsAddress,
              countersTotalSuffix: true,
              unitSuffix: true,
              useSecondsForDurations: true,
            },
          }
        : undefined,
    },
  });
}
