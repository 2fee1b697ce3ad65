import type * as acp from '@agentclientprotocol/sdk';
import type { Connection } from './connection.ts';
import { AgentError } from './errors.ts';

const MAX_PAGES = 200;

export interface ListedSession {
  id: string;
  title?: string;
  updatedAt?: string;
}

/** The agent's sessions for a folder. https://agentclientprotocol.com/protocol/session-list */
export async function* savedSessions(
  connection: Connection,
  cwd: string,
): AsyncGenerator<acp.SessionInfo> {
  let cursor: string | null | undefined;
  for (let page = 0; page < MAX_PAGES; page++) {
    const params: acp.ListSessionsRequest = { cwd, cursor };
    const list = await connection.inTime(
      'list its sessions',
      connection.peer.request('session/list', params),
    );
    yield* list.sessions;
    cursor = list.nextCursor;
    if (!cursor) return;
  }
  throw new AgentError(`The agent's list of sessions is longer than ${MAX_PAGES} pages.`);
}

/** Those that are worth continuing, newest first and masked. */
export async function listSessions(connection: Connection, cwd: string): Promise<ListedSession[]> {
  const time = ({ updatedAt }: ListedSession): number => Date.parse(updatedAt ?? '') || 0;
  return (await Array.fromAsync(savedSessions(connection, cwd)))
    .filter(({ sessionId }) => !connection.host.unprompted.has(sessionId))
    .map(({ sessionId, title, updatedAt }) => ({
      id: sessionId,
      ...(title && { title: connection.mask.text(title) }),
      ...(updatedAt && { updatedAt }),
    }))
    .sort((a, b) => time(b) - time(a));
}
