import * as acp from '@agentclientprotocol/sdk';
import { sessionParams, type Assignment } from './assignment.ts';
import type { Connection } from './connection.ts';
import { AgentError, hasCode } from './errors.ts';

/** https://agentclientprotocol.com/protocol/initialization */
export async function initialize(connection: Connection): Promise<acp.AgentCapabilities> {
  const request = connection.peer.request('initialize', {
    protocolVersion: 1,
    // Not `url`: Codex would offer a login by it, and a link is for one person, not a thread.
    clientCapabilities: { elicitation: { form: {} } },
  });
  connection.introduction = await connection.inTime('start', request);
  const { protocolVersion, agentCapabilities } = connection.introduction;
  if (protocolVersion !== 1) {
    throw new AgentError(`The agent speaks ACP version ${protocolVersion}, and the bot speaks 1.`);
  }
  return agentCapabilities ?? {};
}

/** Makes a session and returns its id. */
export async function newSession(
  connection: Connection,
  agent: Assignment = connection.agent,
): Promise<string> {
  const params = sessionParams(connection, agent);
  const response = await withLogin(connection, () =>
    connection.inTime('open a session', connection.peer.request('session/new', params)),
  );
  const { sessionId } = response;
  connection.host.unprompted.add(sessionId);
  await setUp(connection, sessionId, response);
  return sessionId;
}

/** Tries again after `authenticate`, if the agent wants a login and its preset has a key for one. */
export async function withLogin<T>(connection: Connection, attempt: () => Promise<T>): Promise<T> {
  try {
    return await attempt();
  } catch (error) {
    const login = connection.agent.preset?.authenticate;
    const hasKey = login?.withEnv.some((name) => connection.process.env[name]);
    if (!login || !hasKey || !hasCode(error, 'loginNeeded')) throw error;
    const { methodId } = login;
    await connection.inTime('log in', connection.peer.request('authenticate', { methodId }));
    return attempt();
  }
}

/**
 * Notes what a session offers, and sets the mode in which the agent asks. If that fails, so does
 * the session: `ask` must be true.
 */
export async function setUp(
  connection: Connection,
  sessionId: string,
  response: acp.LoadSessionResponse | null,
): Promise<void> {
  const state = connection.stateOf(sessionId);
  state.read(response);
  const { preset, permissions } = connection.agent;
  const modeId = preset?.ask?.mode;
  if (permissions === 'allow' || !modeId || response?.modes?.currentModeId === modeId) return;
  const request = connection.peer.request('session/set_mode', { sessionId, modeId });
  await connection.inTime('change its mode', request);
  state.setCurrent('mode', modeId);
}
