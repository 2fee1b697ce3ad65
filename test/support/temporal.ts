import { TestWorkflowEnvironment } from '@temporalio/testing';
import { DefaultLogger, Runtime } from '@temporalio/worker';
import { findTemporalCli } from '../../src/temporal/cli.ts';
import { SERVER_FLAGS } from '../../src/temporal/server-flags.ts';

export function temporalCli(): Promise<string> {
  return findTemporalCli(process.env, (line) => process.stderr.write(`${line}\n`));
}

/**
 * A real server in memory, tuned as the embedded one is. End it with `teardown()`. Its `client` has
 * no signing key: pass its `address` to `connectTemporal` for one that has.
 */
export async function startTemporal(flags: string[] = []): Promise<TestWorkflowEnvironment> {
  // oxlint-disable-next-line no-underscore-dangle -- the SDK has no other way to ask
  if (!Runtime._instance) {
    Runtime.install({
      logger: new DefaultLogger('ERROR'),
      shutdownSignals: [],
      telemetryOptions: { logging: { filter: { core: 'ERROR', other: 'ERROR' }, forward: {} } },
    });
  }
  return TestWorkflowEnvironment.createLocal({
    server: {
      executable: { type: 'existing-path', path: await temporalCli() },
      ip: '127.0.0.1',
      log: { format: 'text', level: 'never' },
      startupTimeout: '60s',
      extraArgs: [...SERVER_FLAGS, ...flags],
    },
  });
}
