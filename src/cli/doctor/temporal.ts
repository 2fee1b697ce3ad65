import { join } from 'node:path';
import { Client, Connection, isGrpcServiceError, WorkflowNotFoundError } from '@temporalio/client';
import { SetupError } from '../../config/setup-error.ts';
import { readStateFile } from '../../config/state-dir.ts';
import { findTemporalCli } from '../../temporal/cli.ts';
import { SigningCodec } from '../../temporal/codec.ts';
import { advice } from '../../temporal/connection.ts';
import { serverVersion } from '../../temporal/embedded.ts';
import { checkSigningKey } from '../../temporal/signing-key.ts';
import { externalAddress, externalTarget } from '../../temporal/target.ts';
import { examine, ok, type Finding, type Patient } from './finding.ts';

const PATIENCE_MS = 8_000;

export function checkTemporal(patient: Patient): Promise<Finding[]> {
  const { settings, env } = patient;
  return examine('temporal', async function* () {
    if (externalAddress(settings.temporal, env)) return yield await checkServer(patient);
    // It is not started, because a running longthread has its database.
    const cli = await findTemporalCli(env, console.error);
    const version = await serverVersion(cli, { PATH: env.PATH });
    yield ok('temporal', `The embedded server is version ${version}, in ${cli}.`);
  });
}

async function checkServer({ settings, env, log }: Patient): Promise<Finding> {
  const target = externalTarget(settings.temporal, env);
  const { namespace, options } = target;
  const connection = Connection.lazy({ ...options, metadata: { ...options.metadata } });
  const stored = join(settings.state_dir, 'signing-key');
  // With no key, a first start would make a new one, which matches no server's either.
  const key = settings.temporal.signing_key ?? (await readStateFile(stored)) ?? 'none yet';
  const dataConverter = { payloadCodecs: [new SigningCodec(key, log)] };
  const client = new Client({ connection, namespace, dataConverter });
  try {
    await connection.withDeadline(Date.now() + PATIENCE_MS, async () => {
      await connection.workflowService.describeNamespace({ namespace });
      // Only a start may leave a key's fingerprint on a server that has none.
      await client.workflow.getHandle(`${settings.name}:key`).describe();
      await checkSigningKey(client, settings.name, key);
    });
  } catch (error) {
    if (isGrpcServiceError(error)) throw new SetupError(advice(error, target));
    if (!(error instanceof WorkflowNotFoundError)) throw error;
  } finally {
    await connection.close();
  }
  return ok('temporal', `${options.address} answers, and has the namespace ${namespace}.`);
}
