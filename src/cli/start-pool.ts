import type { ActivityParts } from '../activities/parts.ts';
import { prepareConfinement } from '../agents/confinement.ts';
import { Pool } from '../agents/pool.ts';
import { toolsApp } from '../tools/app.ts';
import type { McpParts } from '../tools/mcp.ts';
import type { Host } from '../turns/host.ts';
import type { Context } from './context.ts';
import { listen } from './listen.ts';

export interface Agents extends Pick<ActivityParts, 'pool' | 'confinement'> {
  /** Lets the agents' tools reach this host's turns. */
  workFor(host: Host): void;
}

const POLICIES = {
  ask: 'asks before it acts',
  allow: 'may do anything without asking',
  deny: 'is refused whatever it asks for',
};

/** Checks the agents and starts the spare, which can then warm up while Temporal starts. */
export async function startPool(
  context: Context,
  temporalCli: string | undefined,
  waits: Pick<McpParts, 'line' | 'urls'>,
): Promise<Agents> {
  const { settings, env, stateDir, privateFiles, mask, log, stack, say } = context;
  const agents = Object.values(settings.agents);
  const hidden = { files: privateFiles, folders: [stateDir.path] };
  const readOnly = temporalCli ? [temporalCli] : [];
  const confinement = await prepareConfinement({ agents, hidden, readOnly, env, log });
  let host: Host | undefined;
  const tools = toolsApp({
    ...waits,
    hidden,
    mask,
    log,
    isLive: (token) => pool.credentials.isLive(token),
    deskOf(token) {
      const thread = pool.credentials.threadOf(token);
      return thread === undefined ? undefined : host?.deskOf(thread);
    },
  });
  // A port of their own, so that no proxy and no published port leads to the tools.
  const { port } = stack.use(await listen(tools, '127.0.0.1', 0));
  const pool: Pool = stack.use(
    new Pool({
      agents: settings.agents,
      defaultAgent: settings.default_agent,
      settings: settings.pool,
      env,
      stateDir: stateDir.path,
      mask,
      log,
      toolsUrl: `http://127.0.0.1:${port}/mcp`,
      confine: (agent, launch) => confinement.wrap(agent, launch),
    }),
  );
  await pool.start();
  for (const agent of agents) {
    const policy = `${POLICIES[agent.permissions]} (permissions = "${agent.permissions}")`;
    say(
      `Agent ${agent.name}: works in ${agent.working_dir}, ${policy}, ${confinement.describe(agent)}`,
    );
  }
  for (const warning of confinement.warnings) log.warn(warning);
  return { pool, confinement, workFor: (started) => (host = started) };
}
