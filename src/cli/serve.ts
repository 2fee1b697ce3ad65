import { flushCompileCache } from 'node:module';
import { homedir } from 'node:os';
import { loadSettings } from '../config/load.ts';
import { createMask } from '../config/mask.ts';
import { openStateDir } from '../config/state-dir.ts';
import { loadPlatforms } from '../gateways/platforms.ts';
import type { Context } from './context.ts';
import { serveHttp, type Health } from './http.ts';
import { createLog } from './log.ts';
import { Metrics } from './metrics.ts';
import { stopSignals } from './signals.ts';
import { startGateways } from './start-gateways.ts';
import { chooseServer, startTemporal } from './start-temporal.ts';
import { startPool, startWorker } from './start-worker.ts';

export type Role = 'gateway' | 'worker';

/** Builds the parts for these roles, runs until told to stop, and takes them down in reverse. */
export async function serve(roles: Role[], file: string | undefined): Promise<void> {
  const loaded = await loadSettings({
    file,
    env: process.env,
    cwd: process.cwd(),
    home: homedir(),
  });
  const { settings } = loaded;
  await using stack = new AsyncDisposableStack();
  const stateDir = stack.use(await openStateDir(settings.state_dir));
  const mask = createMask([...loaded.secrets, stateDir.signingKey]);
  const log = await createLog(mask, loaded.env);
  for (const warning of loaded.warnings) log.warn(warning);

  const stop = stopSignals(log);
  const closing = new AbortController();
  const health: Health = new Map([['longthread', () => 'is starting']]);
  const say = (line: string): void => console.log(mask.text(line));
  const context: Context = {
    ...loaded,
    stateDir,
    signingKey: settings.temporal.signing_key ?? stateDir.signingKey,
    mask,
    log,
    health,
    metrics: stack.use(new Metrics(settings)),
    stack,
    closing: closing.signal,
    say,
  };

  const http = stack.use(await serveHttp(settings.http, context));
  if (http.note) say(http.note);
  say(`Health: ${http.url}/readyz`);
  const cli = await chooseServer(context, roles.length > 1);
  const agents = roles.includes('worker') ? await startPool(context, cli) : undefined;
  const [connection, platforms] = await Promise.all([
    startTemporal(context, cli),
    loadPlatforms(settings, log),
  ]);
  const temporal = { client: connection.client, bot: settings.name, closing: closing.signal, log };
  const worker =
    agents && (await startWorker(context, { agents, connection, temporal, platforms }));
  stack.defer(() => closing.abort());
  if (roles.includes('gateway'))
    await startGateways(context, temporal, platforms, connection.uiUrl);
  health.delete('longthread');
  say('Ready.');
  flushCompileCache();

  await Promise.race([stop.asked, ...(worker ? [worker.workers.running] : [])]);
  health.set('longthread', () => 'is shutting down');
  await Promise.race([worker?.host.drain(settings.pool.drain_secs * 1_000), stop.askedAgain]);
}
