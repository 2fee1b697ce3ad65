import type { ThreadRef } from '../../chat/places.ts';

const isDirect = (channelId: string): boolean => channelId.startsWith('D');

export function threadRef(channelId: string, rootId: string): ThreadRef {
  const id = `${channelId}:${rootId}`;
  return { platform: 'slack', id, channelId, rootId, isDirect: isDirect(channelId) };
}

/** A channel's top level, which has no root. */
export function channelRef(channelId: string): ThreadRef {
  return { ...threadRef(channelId, ''), id: channelId };
}

/** A `ts` is both a message's id and its time: seconds, a dot and six digits. */
export const timeOf = (ts: string): number => Math.floor(Math.round(Number(ts) * 1e6) / 1000);
export const tsAt = (epochMs: number): string => (Math.max(0, epochMs) / 1000).toFixed(6);

/** A permalink, less the workspace's name: https://docs.slack.dev/reference/methods/chat.getPermalink */
export function linkTo({ channelId, rootId }: ThreadRef): string {
  const message = rootId && `/p${rootId.replace('.', '')}`;
  return `https://slack.com/archives/${channelId}${message}`;
}
