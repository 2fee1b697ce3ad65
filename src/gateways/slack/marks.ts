import { hash } from 'node:crypto';
import type { Args } from './api.ts';
import type { Message } from './message.ts';

// Slack has no idempotency key, so each post carries a mark by which it can be found again: in its
// metadata or, since a stream starts without any, as the id of a block.
// https://docs.slack.dev/messaging/message-metadata

export const markFor = (key: string): string => `longthread-${hash('sha256', key).slice(0, 32)}`;

export function metadataWith(mark: string | undefined): Args {
  return mark ? { metadata: { event_type: 'longthread_post', event_payload: { mark } } } : {};
}

export function bears({ metadata, blocks }: Message, mark: string): boolean {
  return metadata?.event_payload?.mark === mark || blocks.some((block) => block.block_id === mark);
}
