import { homedir } from 'node:os';
import { workflowLink } from '../activities/workflow-link.ts';
import { ChatError, type Chats } from '../chat/chat.ts';
import { reservePort } from '../config/ports.ts';
import { followProjects } from '../config/projects.ts';
import type { Platform } from '../gateways/platforms.ts';
import type { TemporalConnection } from '../temporal/connection.ts';
import { installRuntime } from '../temporal/runtime.ts';
import { Threads, type TemporalAccess } from '../temporal/threads.ts';
import { Books } from '../temporal/usage.ts';
import { Host } from '../turns/host.ts';
import { Journal } from '../turns/journal.ts';
import { startWorkers, type Workers } from '../worker.ts';
import { Workspaces } from '../workspaces/index.ts';
import type { Context } from './context.ts';
import type { Agents } from './start-pool.ts';

/** The SDK serves its metrics only on a port of its own, from which `/metrics` fetches them. */
const SDK_METRICS_PORT = 19464;

export async function startWorker(
  context: Context,
  parts: {
    agents: Agents;
    connection: TemporalConnection;
    temporal: TemporalAccess;
    platforms: Platform[];
  },
): Promise<{ host: Host; workers: Workers }> {
  const { settings, stateDir, mask, log, stack, health, say } = context;
  const { agents, connection, temporal, platforms } = parts;
  const { pool } = agents;
  const threads = new Threads(temporal);
  const chats: Chats = (name) => {
    const platform = platforms.find((candidate) => candidate.name === name);
    if (platform) return platform.chat;
    // Another worker may have it, so Temporal should try again.
    throw new ChatError('unavailable', `This worker has no [${name}] section in its settings.`);
  };
  const name = stateDir.hostName;
  const journal = stack.use(new Journal(stateDir.path));
  const link = workflowLink(threads, name);
  const request = {
    key: 'the port of the SDK’s metrics',
    port: undefined,
    defaultPort: SDK_METRICS_PORT,
  };
  const metricsAddress = `127.0.0.1:${stack.use(await reservePort(request)).port}`;
  installRuntime(log, metricsAddress);
  const meter = context.metrics.watchWorker(pool, `http://${metricsAddress}/metrics`);
  const projects = followProjects({ ...context, home: homedir() }, log);
  const workspaces = new Workspaces({ ...context, ...agents, projects });
  const host = new Host({
    books: new Books(temporal),
    workspaces,
    meter,
    name,
    pool,
    chats,
    journal,
    link,
    settings,
    mask,
    log,
  });
  agents.workFor(host);
  host.recover();

  const workers = stack.use(
    await startWorkers(connection, {
      ...context,
      ...agents,
      host,
      workspaces,
      chats,
      platforms: platforms.map((platform) => platform.name),
      threads,
      temporal,
    }),
  );
  // The host lets go first, so that the workers have no activity left to wait for.
  stack.use(host);
  health.set('worker', () => (workers.isPolling ? undefined : 'is not polling'));
  say(`Worker: host ${name}`);
  return { host, workers };
}
