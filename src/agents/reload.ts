import { setTimeout as sleep } from 'node:timers/promises';
import * as acp from '@agentclientprotocol/sdk';
import { sessionParams, type Assignment } from './assignment.ts';
import type { Connection } from './connection.ts';
import { causeOf, hasCode } from './errors.ts';
import { setUp, withLogin } from './handshake.ts';
import { savedSessions } from './listing.ts';

const TRIES = 3;

/** Kiro and Codex refuse a session that another process holds, which shows that it exists. */
const HELD = /another process|active.writer|already (active|in use)|\block(ed)?\b/i;
/** How agents that cannot list their sessions, such as Gemini, say that they have no such one. */
const UNKNOWN =
  /\b(unknown|invalid|no such|no previous) session|\bsession( \S+)? (not found|does not exist)/i;

/**
 * Loads a saved session, with nobody listening to its replay. Returns false only if the session is
 * gone for good, and throws on any doubt, because a thread then keeps the id and can try again.
 * https://agentclientprotocol.com/protocol/session-setup#loading-sessions
 */
export async function reload(
  connection: Connection,
  capabilities: acp.AgentCapabilities,
  sessionId: string,
  agent: Assignment,
): Promise<boolean> {
  if (!capabilities.loadSession && !capabilities.sessionCapabilities?.resume) return false;
  const method = capabilities.loadSession ? 'session/load' : 'session/resume';
  const params = { sessionId, ...sessionParams(connection, agent) };
  const load = (): Promise<acp.LoadSessionResponse | null> =>
    connection.inTime('load the session', connection.peer.request(method, params));

  for (let tries = 1; ; tries++) {
    let response;
    try {
      response = await withLogin(connection, load);
    } catch (error) {
      if (!(error instanceof acp.RequestError) || hasCode(error, 'loginNeeded')) throw error;
      if (await isGone(connection, capabilities, params, error)) return false;
      if (tries === TRIES) throw error;
      await sleep(connection.host.timing.reloadPause);
      continue;
    }
    // Some agents go on replaying after their answer, and forget their mode.
    await Promise.all([connection.silence(), setUp(connection, sessionId, response)]);
    return true;
  }
}

/** OpenCode, Codex and Gemini answer an unknown id with the same code as any passing fault. */
async function isGone(
  connection: Connection,
  capabilities: acp.AgentCapabilities,
  { sessionId, cwd }: { sessionId: string; cwd: string },
  error: acp.RequestError,
): Promise<boolean> {
  if (hasCode(error, 'notFound') || hasCode(error, 'unknownMethod')) return true;
  if (HELD.test(causeOf(error))) return false;
  if (!capabilities.sessionCapabilities?.list) return UNKNOWN.test(causeOf(error));

  for await (const saved of savedSessions(connection, cwd)) {
    if (saved.sessionId === sessionId) return false;
  }
  return true;
}
