import { isDeepStrictEqual } from 'node:util';
import type { types } from '@slack/bolt';
import { LRUCache } from 'lru-cache';
import type { Logger } from 'pino';
import { z } from 'zod';
import { failedAs } from '../../chat/chat.ts';
import type { ThreadRef } from '../../chat/places.ts';
import type { Button, Draft, Post } from '../../chat/post.ts';
import { threadKey } from '../../contracts/ids.ts';
import type { Lane, SlackApi } from './api.ts';
import { chunksBetween, chunksOf, PLACEHOLDER_DONE, placeholderOf } from './chunks.ts';
import { controlRows } from './controls.ts';
import { isRefusal } from './errors.ts';
import { metadataWith } from './marks.ts';
import type { AgentStatus } from './status.ts';

const NOT_OFFERED = [
  'feature_disabled',
  'not_authorized',
  'missing_scope',
  'not_allowed_token_type',
  'unknown_method',
];
const ALREADY_ENDED = ['message_not_in_streaming_state', 'stopped_by_user'];
const WORKSPACE = '*';

export const Posted = z.object({ ts: z.string() });

export function laneOf({ id, channelId }: ThreadRef, draft: Draft): Lane {
  return { id, channelId, priority: () => (draft.urgent ? 'urgent' : 'normal') };
}

interface Stream {
  mark: string;
  buttons: Button[];
  beganAsPlaceholder: boolean;
  sent: types.AnyChunk[];
}

function wantedIn({ beganAsPlaceholder }: Stream, post: Post): types.AnyChunk[] {
  if (!beganAsPlaceholder) return chunksOf(post);
  const placeholder = placeholderOf(post);
  return placeholder ? [placeholder] : [PLACEHOLDER_DONE, ...chunksOf(post)];
}

/**
 * Slack's native streaming, for as long as it works. A stream can only grow, so whenever that is
 * not enough, or it is unclear what arrived, it is stopped and the message goes on by edits.
 * https://docs.slack.dev/reference/methods/chat.startStream
 */
export class Streams {
  readonly #api: SlackApi;
  readonly #status: AgentStatus;
  readonly #log: Logger;
  /** By channel and `ts`. Slack ends a stream after some five minutes, so few are open at once. */
  readonly #open = new LRUCache<string, Stream>({ max: 200 });
  /** The channels, or the whole workspace, where Slack has lately refused a stream. */
  readonly #refused = new LRUCache<string, true>({ max: 1000, ttl: 60 * 60_000 });

  constructor(api: SlackApi, status: AgentStatus, log: Logger) {
    this.#api = api;
    this.#status = status;
    this.#log = log;
  }

  /** Starts a stream and returns its `ts`, if the post suits one and one can start right now. */
  async start(thread: ThreadRef, mark: string, draft: Draft): Promise<string | undefined> {
    const { channelId, starter } = thread;
    if (this.#refused.has(WORKSPACE) || this.#refused.has(channelId)) return undefined;
    if (!thread.rootId || (!starter && !thread.isDirect)) return undefined;

    const post = draft.render();
    const buttons = post.buttons ?? [];
    const [row, ...rows] = controlRows(post);
    const placeholder = placeholderOf(post);
    const sent = placeholder ? [placeholder] : chunksOf(post);
    if (!post.live || !row || sent.length === 0 || post.notify?.length) return undefined;
    if (!this.#api.tryTurn('chat.startStream', thread)) return undefined;

    try {
      const result = await this.#api.send('chat.startStream', thread, {
        channel: channelId,
        thread_ts: thread.rootId,
        recipient_user_id: starter?.id,
        recipient_team_id: starter?.teamId,
        // The buttons go on top, or the text would grow on both sides of them.
        chunks: [{ type: 'blocks', blocks: [{ ...row, block_id: mark }, ...rows] }, ...sent],
      });
      if (!result) return undefined;
      const { ts } = Posted.parse(result);
      this.#open.set(`${channelId}:${ts}`, {
        mark,
        buttons,
        sent,
        beganAsPlaceholder: Boolean(placeholder),
      });
      return ts;
    } catch (err) {
      if (failedAs(err, 'unavailable')) throw err;
      if (isRefusal(err, ...NOT_OFFERED)) this.#refused.set(WORKSPACE, true);
      else if (failedAs(err, 'rejected')) this.#refused.set(channelId, true);
      this.#log.info(
        { err, thread: threadKey(thread) },
        'Slack refused a stream, so the reply uses edits',
      );
      return undefined;
    }
  }

  /** Appends what is new. If it returns false, the message is no stream any more: edit it. */
  async follow(thread: ThreadRef, ts: string, draft: Draft): Promise<boolean> {
    const key = `${thread.channelId}:${ts}`;
    const stream = this.#open.get(key);
    if (!stream) return false;
    // It is put back only once we know what it holds.
    this.#open.delete(key);
    try {
      for (;;) {
        await this.#api.turn('chat.appendStream', laneOf(thread, draft));
        const post = draft.render();
        const wanted = wantedIn(stream, post);
        const chunks = chunksBetween(stream.sent, wanted);
        if (!chunks || !post.live || !isDeepStrictEqual(post.buttons, stream.buttons)) {
          await this.stop(thread, ts, stream.mark, chunks);
          return false;
        }
        const args = { channel: thread.channelId, ts, chunks };
        if (chunks.length === 0 || (await this.#api.send('chat.appendStream', thread, args))) {
          this.#open.set(key, { ...stream, sent: wanted });
          return true;
        }
      }
    } catch (err) {
      this.#log.debug(
        { err, thread: threadKey(thread) },
        'A stream broke off, so the reply uses edits',
      );
      if (!isRefusal(err, ...ALREADY_ENDED)) await this.stop(thread, ts, stream.mark);
      return false;
    }
  }

  /** Ends a stream, whichever process began it. */
  async stop(
    thread: ThreadRef,
    ts: string,
    mark: string | undefined,
    lastChunks: types.AnyChunk[] = [],
  ): Promise<void> {
    let status = this.#status.of(thread);
    try {
      await this.#api.call('chat.stopStream', thread, () => ({
        channel: thread.channelId,
        ts,
        chunks: lastChunks.length > 0 ? lastChunks : undefined,
        // Left out, it would end the agent status in the middle of a turn.
        session_status: (status = this.#status.of(thread)),
        ...metadataWith(mark),
      }));
    } catch (err) {
      if (!failedAs(err, 'rejected') || lastChunks.length > 0) throw err;
      // It has ended already or soon will, and until then an edit fails as one to try again.
      this.#log.debug({ err, thread: threadKey(thread) }, 'Slack would not stop a stream');
    }
    if (status !== this.#status.of(thread)) await this.#status.show(thread);
  }
}
