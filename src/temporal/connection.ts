import type { ServiceError } from '@grpc/grpc-js';
import { Client, Connection, isGrpcServiceError } from '@temporalio/client';
import type { DataConverter } from '@temporalio/common';
import { NativeConnection, type WorkerPlugin } from '@temporalio/worker';
import type { Logger } from 'pino';
import { wait } from '../chat/wait.ts';
import type { TemporalSettings } from '../config/settings.ts';
import { SetupError } from '../config/setup-error.ts';
import { SigningCodec } from './codec.ts';
import { failedWith, isAway } from './grpc.ts';
import { endableRetries } from './retries.ts';
import { requireSignedInput } from './signed-input.ts';
import { checkSigningKey } from './signing-key.ts';
import { externalTarget, type Target } from './target.ts';

const TRY_MS = 10_000;
/** A server that starts beside us, or is being restarted, is up well within this. */
const PATIENCE_MS = 120_000;

/** gRPC's own pause grows to two minutes: https://github.com/grpc/grpc/blob/master/doc/connection-backoff.md */
const LONGEST_PAUSE_MS = 500;

interface ConnectOptions {
  settings: TemporalSettings;
  env: NodeJS.ProcessEnv;
  /** The embedded server's. Keys and certificates, which are for another server, then go unused. */
  address?: string;
  /** Signs every payload. */
  key: string;
  /** The bot's name. */
  name: string;
  log: Logger;
}

export interface TemporalConnection extends AsyncDisposable {
  client: Client;
  namespace: string;
  dataConverter: DataConverter;
  /** The same connection every time. It is closed with this one, so shut its workers down first. */
  connectWorker(): Promise<NativeConnection>;
}

/** Connects, and checks the namespace and the signing key. */
export async function connectTemporal(request: ConnectOptions): Promise<TemporalConnection> {
  const { settings, env, address, key, name, log } = request;
  const target: Target = address
    ? { namespace: settings.namespace, options: { address } }
    : externalTarget(settings, env);
  const { namespace, options } = target;
  const dataConverter = { payloadCodecs: [new SigningCodec(key, log)] };

  await using stack = new AsyncDisposableStack();
  const retries = endableRetries(LONGEST_PAUSE_MS);
  const connection = Connection.lazy({
    ...options,
    metadata: { ...options.metadata },
    channelArgs: {
      'grpc.initial_reconnect_backoff_ms': 100,
      'grpc.max_reconnect_backoff_ms': LONGEST_PAUSE_MS,
    },
    interceptors: [retries.interceptor],
  });
  stack.defer(() => connection.close());
  stack.defer(() => retries.end());
  await checkNamespace(connection, target, log);
  const client = new Client({ connection, namespace, dataConverter });
  await checkSigningKey(client, name, key);

  const open = stack.move();
  let native: Promise<NativeConnection> | undefined;
  return {
    client,
    namespace,
    dataConverter,
    connectWorker() {
      native ??= NativeConnection.connect({
        ...options,
        ...(address && { grpcCompression: { codec: 'none' } }),
        plugins: [signedActivitiesOnly(dataConverter)],
      }).then((connected) => open.adopt(connected, () => connected.close()));
      return native;
    },
    [Symbol.asyncDispose]: () => open.disposeAsync(),
  };
}

/** Workers inherit their connection's plugins, so that none can be built without the check. */
function signedActivitiesOnly(dataConverter: DataConverter): WorkerPlugin {
  return {
    name: 'longthread-signing',
    configureWorker: ({ interceptors, ...options }) => ({
      ...options,
      dataConverter,
      interceptors: {
        ...interceptors,
        activity: [
          () => ({ inbound: { execute: requireSignedInput } }),
          ...(interceptors?.activity ?? []),
        ],
      },
    }),
  };
}

async function checkNamespace(connection: Connection, target: Target, log: Logger): Promise<void> {
  const { namespace, options } = target;
  const giveUpAt = Date.now() + PATIENCE_MS;
  for (let tries = 1; ; tries++) {
    try {
      await connection.withDeadline(Date.now() + TRY_MS, () =>
        connection.workflowService.describeNamespace({ namespace }),
      );
      return;
    } catch (error) {
      if (!isGrpcServiceError(error)) throw error;
      if (!mayComeUp(error) || Date.now() > giveUpAt) {
        throw new SetupError(advice(error, target), { cause: error });
      }
      if (tries === 1)
        log.warn({ cause: error.details }, `Waiting for Temporal at ${options.address}`);
    }
    await wait(LONGEST_PAUSE_MS);
  }
}

/** gRPC gives a failed TLS handshake the same code as a server that is down, but waiting mends none. */
function mayComeUp(failure: ServiceError): boolean {
  return isAway(failure) && !/TLS|SSL|certificate/.test(failure.details);
}

export function advice(failure: ServiceError, { namespace, options }: Target): string {
  const server = `Temporal at ${options.address}`;
  if (failedWith(failure, 'NOT_FOUND'))
    return `${server} has no namespace "${namespace}". Create it, or change [temporal] namespace.`;
  if (failedWith(failure, 'PERMISSION_DENIED', 'UNAUTHENTICATED'))
    return `${server} refused us (${failure.details}). Check [temporal] api_key and namespace.`;
  return `Cannot reach ${server} (${failure.details}). Check that it runs, and [temporal] address and tls.`;
}
