import { Client, Connection } from '@temporalio/client';
import { DefaultLogger, Runtime, Worker } from '@temporalio/worker';
import { pino } from 'pino';
import { workflowBundle } from '../../src/temporal/bundle.ts';
import { SigningCodec } from '../../src/temporal/codec.ts';

/**
 * Replays every history on a server. One that fails would strand its thread on the next worker that
 * has to load it, however well the thread has answered so far.
 */
export async function replayAll(server: { address: string; signing_key: string }) {
  Runtime.install({ logger: new DefaultLogger('ERROR') });
  const connection = await Connection.connect({ address: server.address });
  // The workflow that holds the key's fingerprint has no code.
  const runs = new Client({ connection }).workflow.list({ query: "WorkflowType != 'signingKey'" });
  const options = {
    workflowBundle: await workflowBundle(),
    dataConverter: { payloadCodecs: [new SigningCodec(server.signing_key, pino())] },
  };
  const results = await Array.fromAsync(Worker.runReplayHistories(options, runs.intoHistories()));
  await connection.close();
  const failures = results.flatMap(({ workflowId, error }) =>
    error ? `${workflowId} does not replay: ${error.message}` : [],
  );
  return { count: results.length, failures };
}
