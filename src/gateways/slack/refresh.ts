import type { SocketModeReceiver } from '@slack/bolt';
import { z } from 'zod';

// https://docs.slack.dev/apis/events-api/using-socket-mode#disconnect
const Refresh = z.object({
  type: z.literal('disconnect'),
  reason: z.enum(['warning', 'refresh_requested']),
});

/**
 * With its reconnecting off, the library hangs up as soon as Slack asks for a new socket, and a
 * click in the gap would be lost. So that request is kept from it.
 */
export function onRefresh(client: SocketModeReceiver['client'], refresh: () => void): void {
  const listeners = client.listeners('ws_message');
  client.removeAllListeners('ws_message');
  client.on('ws_message', (data: unknown, ...rest: unknown[]) => {
    if (isRefresh(data)) refresh();
    else for (const listener of listeners) listener(data, ...rest);
  });
}

function isRefresh(frame: unknown): boolean {
  try {
    return Refresh.safeParse(JSON.parse(String(frame))).success;
  } catch {
    // Not JSON, which the library logs.
    return false;
  }
}
