import type { ThreadRef } from '../../chat/places.ts';

/** A permalink, less the workspace's name: https://docs.slack.dev/reference/methods/chat.getPermalink */
export function linkTo({ channelId, rootId }: ThreadRef): string {
  const message = rootId && `/p${rootId.replace('.', '')}`;
  return `https://slack.com/archives/${channelId}${message}`;
}
