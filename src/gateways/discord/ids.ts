import { createHash } from 'node:crypto';
import { SnowflakeUtil } from 'discord.js';
import type { ThreadRef } from '../../chat/places.ts';

/** Ids are snowflakes, which hold their time. https://discord.com/developers/docs/reference#snowflakes */
export function timeOf(id: string): number {
  return SnowflakeUtil.timestampFrom(id);
}

/** The highest id that anything made at or before `time` can have. */
export function lastIdAt(time: number): string {
  const elapsed = BigInt(Math.floor(time)) - SnowflakeUtil.epoch;
  return elapsed < 0n ? '0' : String(((elapsed + 1n) << 22n) - 1n);
}

/**
 * For a few minutes, Discord answers a repeated nonce (25 characters at most) with the first message.
 * https://discord.com/developers/docs/resources/message#create-message-jsonform-params
 */
export function onlyOnce(key: string): { nonce: string; enforce_nonce: true } {
  const nonce = createHash('sha256').update(key).digest('base64url').slice(0, 25);
  return { nonce, enforce_nonce: true };
}

/** A thread takes the id of the message that opens it. */
export function threadRef(id: string, channelId: string): ThreadRef {
  return { platform: 'discord', id, rootId: id, channelId, isDirect: false };
}

/** A channel's own top level. */
export function channelRef(channelId: string): ThreadRef {
  return threadRef(channelId, channelId);
}

/** Whether it is a channel or a DM, which hangs under no message and needs no opening. */
export function isTopLevel({ rootId, channelId }: ThreadRef): boolean {
  return rootId === channelId;
}

/** DMs have no threads, so the whole DM is one. */
export function directRef(channelId: string): ThreadRef {
  return { ...channelRef(channelId), isDirect: true };
}
