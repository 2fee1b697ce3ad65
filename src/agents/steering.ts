// An extension of ACP that puts a message into the running turn. Claude Code and Codex offer it.
// https://github.com/agentclientprotocol/codex-acp/blob/main/docs/steering.md
import type { ContentBlock } from '@agentclientprotocol/sdk';
import { z } from 'zod';
import type { Connection } from './connection.ts';

const Advertised = z.object({ steering: z.object({ supported: z.literal(true) }) });
const Steered = z.object({ outcome: z.string() });

export function offersSteering(connection: Connection): boolean {
  return Advertised.safeParse(connection.introduction?._meta).success;
}

/** Whether the running turn took the message. */
export async function steer(
  connection: Connection,
  sessionId: string,
  prompt: ContentBlock[],
): Promise<boolean> {
  // Without this, a message that just misses the turn starts one that nobody follows.
  const _meta = { steering: { idleBehavior: 'promptRequired' } };
  try {
    const request = connection.peer.request('_session/steering', { sessionId, prompt, _meta });
    const { outcome } = Steered.parse(await connection.inTime('take the message', request));
    // Older adapters start that turn regardless.
    if (outcome === 'startedNewTurn') await connection.peer.notify('session/cancel', { sessionId });
    return outcome === 'injected';
  } catch (err) {
    connection.process.log.warn({ err }, 'A message could not join the running turn');
    return false;
  }
}
