import { flushCompileCache } from 'node:module';
import { ThreadLogs } from '../activities/thread-logs.ts';
import { loadSettings, type LoadOptions } from '../config/load.ts';
import { createMask } from '../config/mask.ts';
import { platformsIn } from '../config/settings.ts';
import { SetupError } from '../config/setup-error.ts';
import { openStateDir } from '../config/state-dir.ts';
import { loadPlatforms, loadWeb } from '../gateways/platforms.ts';
import type { TemporalAccess } from '../temporal/threads.ts';
import { EventUrls } from '../tools/event-url.ts';
import { eventsApp } from '../tools/events.ts';
import { threadLine } from '../tools/thread-line.ts';
import type { Context } from './context.ts';
import { serveHttp, type Health } from './http.ts';
import { createLog } from './log.ts';
import { Metrics } from './metrics.ts';
import { stopSignals } from './signals.ts';
import { startPool } from './start-pool.ts';
import { chooseServer, startTemporal } from './start-temporal.ts';

export type Role = 'gateway' | 'worker';

/** Builds the parts for these roles, runs until told to stop, and takes them down in reverse. */
export async function serve(
  roles: Role[],
  options: LoadOptions,
  /** Called once all is ready. It may ask for a shutdown. */
  onReady?: (shutDown: () => void) => void,
): Promise<void> {
  const loaded = await loadSettings(options);
  const { settings } = loaded;
  const standalone = roles.length > 1;
  const hasWeb = standalone && settings.http.console;
  if (!hasWeb && platformsIn(settings).length === 0) {
    throw new SetupError(
      'No chat platform is enabled. Add a [discord] or a [slack] section, as in config.example.toml. ' +
        'The console’s own chat needs `longthread start` and [http] console = true.',
    );
  }
  await using stack = new AsyncDisposableStack();
  const stateDir = stack.use(await openStateDir(settings.state_dir));
  const signingKey = settings.temporal.signing_key ?? stateDir.signingKey;
  const secrets = [...loaded.secrets, stateDir.signingKey];
  if (settings.http.console) {
    const { loginToken } = await import('../console/login.ts');
    secrets.push(loginToken(signingKey));
  }
  const mask = createMask(secrets);
  const threadLogs = new ThreadLogs();
  const log = await createLog(mask, loaded.env, (line) => threadLogs.keep(line));
  for (const warning of loaded.warnings) log.warn(warning);

  const stop = stopSignals(log);
  const closing = new AbortController();
  const health: Health = new Map([['longthread', () => 'is starting']]);
  const say = (line: string): void => console.log(mask.text(line));
  const context: Context = {
    ...loaded,
    stateDir,
    signingKey,
    mask,
    log,
    threadLogs,
    health,
    metrics: stack.use(new Metrics(settings)),
    stack,
    closing: closing.signal,
    say,
  };

  // The HTTP port and the agents' tools are served before Temporal is there.
  let temporal: TemporalAccess | undefined;
  const line = threadLine(() => temporal);
  const urlsAt = (base: string): EventUrls => new EventUrls(base, signingKey);
  const http = stack.use(
    await serveHttp(settings.http, context, (base) =>
      eventsApp({ urls: urlsAt(base), line, mask, log }),
    ),
  );
  if (http.note) say(http.note);
  say(`Health: ${http.url}/readyz`);
  const cli = await chooseServer(context, standalone);
  const waits = { line, urls: urlsAt(http.publicUrl) };
  const agents = roles.includes('worker') ? await startPool(context, cli, waits) : undefined;
  // Loading code blocks this thread, so it is done while the server starts, and no sooner.
  const launched = Promise.withResolvers<void>();
  const starting = Promise.all([
    startTemporal(context, cli, launched.resolve),
    launched.promise.then(() => loadPlatforms(settings, log)),
    launched.promise.then(() => import('./start-worker.ts')),
    launched.promise.then(() => import('./start-gateways.ts')),
  ]);
  // Another server may be waited for a long time. Our own must be up before it can be stopped.
  const started = await (cli ? starting : Promise.race([starting, stop.asked]));
  if (!started) return;
  const [connection, platforms, { startWorker }, { startGateways }] = started;
  if (hasWeb) {
    const web = { stateDir: stateDir.path, userName: loaded.env.USER || 'admin' };
    platforms.push(stack.use(await loadWeb(web, log)));
  }
  temporal = { client: connection.client, bot: settings.name, closing: closing.signal, log };
  const worker =
    agents && (await startWorker(context, { agents, connection, temporal, platforms }));
  stack.defer(() => closing.abort());
  if (roles.includes('gateway')) {
    const connecting = startGateways(context, temporal, platforms, connection.uiUrl);
    const services = await Promise.race([connecting, stop.asked]);
    if (!services) return;
    if (settings.http.console) {
      const { startConsole } = await import('./start-console.ts');
      startConsole(context, { http, services, platforms });
    }
  }
  health.delete('longthread');
  say('Ready.');
  flushCompileCache();

  const done = Promise.withResolvers<void>();
  onReady?.(done.resolve);
  await Promise.race([stop.asked, done.promise, ...(worker ? [worker.workers.running] : [])]);
  health.set('longthread', () => 'is shutting down');
  await Promise.race([worker?.host.drain(settings.pool.drain_secs * 1_000), stop.askedAgain]);
}
