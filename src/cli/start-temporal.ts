import { SetupError } from '../config/setup-error.ts';
import { findTemporalCli } from '../temporal/cli.ts';
import { connectTemporal, type TemporalConnection } from '../temporal/connection.ts';
import { startEmbeddedTemporal, type EmbeddedTemporal } from '../temporal/embedded.ts';
import { externalAddress } from '../temporal/target.ts';
import type { Context } from './context.ts';

const CHECK_MS = 1_000;

/** The program for the embedded server, or nothing if another server is set. */
export async function chooseServer(
  { settings, env, say }: Context,
  standalone: boolean,
): Promise<string | undefined> {
  const external = externalAddress(settings.temporal, env);
  if (!standalone && !(external && settings.temporal.signing_key)) {
    throw new SetupError(
      'A gateway or worker that runs apart needs [temporal] address, and a [temporal] signing_key ' +
        'that all of them share (make one with `openssl rand -hex 32`). On one machine, use `longthread start`.',
    );
  }
  return external ? undefined : findTemporalCli(env, say);
}

/**
 * Starts the embedded server if there is a `cli` for it, and connects. `onLaunched` is called when
 * all that is left is to wait for a server.
 */
export async function startTemporal(
  context: Context,
  cli: string | undefined,
  onLaunched: () => void,
): Promise<TemporalConnection & { uiUrl?: string }> {
  const { settings, env, signingKey: key, stack, health, log, say } = context;
  const external = externalAddress(settings.temporal, env);
  const { address, uiUrl } = cli ? await startEmbedded(context, cli, onLaunched) : {};
  if (!cli) onLaunched();
  const temporal = stack.use(
    await connectTemporal({
      settings: settings.temporal,
      env,
      address,
      key,
      name: settings.name,
      log,
    }),
  );
  if (external) say(`Temporal: ${external}, namespace ${temporal.namespace}`);

  const { client, namespace } = temporal;
  health.set('temporal', () =>
    client
      .withDeadline(Date.now() + CHECK_MS, () =>
        client.workflowService.describeNamespace({ namespace }),
      )
      .then(
        () => undefined,
        (error: Error) => `does not answer (${error.message})`,
      ),
  );
  return { ...temporal, uiUrl };
}

async function startEmbedded(
  context: Context,
  cli: string,
  onLaunched: () => void,
): Promise<EmbeddedTemporal> {
  const { settings, stateDir, stack, log, say } = context;
  const server = stack.use(
    await startEmbeddedTemporal({
      cli,
      stateDir: stateDir.path,
      settings: settings.temporal,
      log,
      onLaunched,
    }),
  );
  for (const note of server.notes) say(note);
  say(`Temporal: embedded on ${server.address}, with its UI at ${server.uiUrl}`);
  return server;
}
