import { loadClientConfigProfile, toClientOptions } from '@temporalio/envconfig';
import type { ClientConfigProfile, ClientConfigTLS } from '@temporalio/envconfig';
import type { NativeConnectionOptions } from '@temporalio/worker';
import type { TemporalSettings } from '../config/settings.ts';
import { SetupError } from '../config/setup-error.ts';

/** A server, and how to be let in. */
export interface Target {
  namespace: string;
  options: Pick<NativeConnectionOptions, 'address' | 'apiKey' | 'tls' | 'metadata'>;
}

/** The address of the operator's own server. Without one, we run the embedded server. */
export function externalAddress(
  settings: TemporalSettings,
  env: NodeJS.ProcessEnv,
): string | undefined {
  return settings.address ?? profileFrom(env).address;
}

/** Our settings win over Temporal's variables: https://docs.temporal.io/develop/environment-configuration */
export function externalTarget(settings: TemporalSettings, env: NodeJS.ProcessEnv): Target {
  const profile = profileFrom(env);
  const { connectionOptions } = explainingErrors(() =>
    toClientOptions({
      ...profile,
      address: settings.address ?? profile.address,
      apiKey: settings.api_key ?? profile.apiKey,
      tls: tlsFrom(settings.tls, profile.tls),
    }),
  );
  const namespace = settings.namespace === 'default' ? profile.namespace : undefined;
  return { namespace: namespace ?? settings.namespace, options: connectionOptions };
}

function profileFrom(env: NodeJS.ProcessEnv): ClientConfigProfile {
  const variables = Object.entries(env).filter((entry): entry is [string, string] => !!entry[1]);
  return explainingErrors(() =>
    loadClientConfigProfile({
      overrideEnvVars: Object.fromEntries(variables),
      // A profile that the user keeps for other work must not redirect the bot unasked.
      disableFile: !env.TEMPORAL_PROFILE && !env.TEMPORAL_CONFIG_FILE,
    }),
  );
}

/** What the settings leave out may come from variables, which can hold a key that is in no file. */
function tlsFrom(
  tls: TemporalSettings['tls'],
  variables: ClientConfigTLS | undefined,
): ClientConfigTLS | undefined {
  if (tls === undefined) return variables;
  if (typeof tls === 'boolean') return { ...variables, disabled: !tls };
  const file = (path?: string): { path: string } | undefined => (path ? { path } : undefined);
  return {
    serverName: tls.server_name ?? variables?.serverName,
    serverCACert: file(tls.ca_file) ?? variables?.serverCACert,
    clientCert: file(tls.cert_file) ?? variables?.clientCert,
    clientKey: file(tls.key_file) ?? variables?.clientKey,
  };
}

function explainingErrors<T>(read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw new SetupError(
      `Check [temporal] and the TEMPORAL_* variables: ${(error as Error).message}`,
      { cause: error },
    );
  }
}
