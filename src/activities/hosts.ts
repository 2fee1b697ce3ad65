import { randomUUID } from 'node:crypto';
import { AgentError } from '../agents/errors.ts';
import { environmentOf } from '../agents/launch.ts';
import type { Pool } from '../agents/pool.ts';
import { findProgram } from '../config/find-program.ts';
import { HostWish, INSPECTION_LIMITS } from '../contracts/hosts.ts';
import type { AgentReport, HostReport, InspectionActivities } from '../contracts/hosts.ts';
import type { ActivityParts } from './parts.ts';

/** What the console's pages ask of this host. */
export function inspectionActivities(parts: ActivityParts): InspectionActivities {
  const { pool, settings, confinement, env, threadLogs } = parts;
  const checks = new Map<string, AgentReport['check']>();

  const report = (): HostReport => ({
    pool: { ...pool.stats, size: settings.pool.max_sessions },
    agents: Object.values(settings.agents).map((agent) => ({
      name: agent.name,
      command: agent.command,
      isInstalled: findProgram(agent.command, environmentOf(agent, env)) !== undefined,
      install: agent.preset?.install,
      permissions: agent.permissions,
      confinement: confinement.describe(agent),
      check: checks.get(agent.name),
    })),
  });

  return {
    async inspect(given) {
      const wish = HostWish.parse(given);
      if (wish.kind === 'log') return threadLogs.of(wish.thread);
      if (wish.kind === 'check') {
        checks.set(wish.agent, { problem: await trySession(pool, wish.agent), at: Date.now() });
      } else if (wish.kind === 'restart') {
        pool.refresh(wish.agent);
        checks.delete(wish.agent);
      }
      return report();
    },
  };
}

/** Resolves with what is wrong, if anything. */
async function trySession(pool: Pool, agent: string): Promise<string | undefined> {
  if (!pool.hasRoom) return 'Every place in the pool is busy. Check again when a turn has ended.';
  const thread = `check:${randomUUID()}`;
  const signal = AbortSignal.timeout(INSPECTION_LIMITS.checkMs);
  try {
    using _lease = await pool.acquire({ thread, agent, signal, onWaiting() {} });
    return undefined;
  } catch (error) {
    if (error instanceof AgentError) return error.message;
    throw error;
  } finally {
    await pool.close(thread);
  }
}
