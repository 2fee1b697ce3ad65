import { log } from '@temporalio/workflow';
import type { MessageRef } from '../../chat/places.ts';
import type { Letter, ThreadState } from '../../contracts/thread-state.ts';
import { chat } from '../chat.ts';
import { cardFailed, cardLeaves } from './rules/questions.ts';
import { isHeldUp } from './rules/queue.ts';
import type { Work } from './work.ts';

/** Sends the outbox, in order. */
export function letterWork(state: ThreadState): Work {
  const [letter] = state.outbox;
  if (!letter) return state.naming === 'found' ? () => rename(state) : undefined;
  return async () => {
    if (!state.opened) await chat.openThread(state.thread, state.title);
    state.opened = true;
    await send(state, letter);
    state.outbox.shift();
  };
}

async function rename(state: ThreadState): Promise<void> {
  await chat.renameThread(state.thread, state.title);
  state.naming = 'done';
}

async function send(state: ThreadState, { kind, key, post }: Letter): Promise<void> {
  if (kind === 'close-card') {
    const messageId = state.cards[key];
    if (messageId) await chat.edit(state.thread, messageId, post);
    delete state.cards[key];
    return;
  }
  if (kind === 'card') cardLeaves(state, key, Date.now());
  const messageId = await chat.post(state.thread, key, post);
  if (kind === 'notice') return log.info('Notice', { audit: 'refusal', key });
  if (messageId) state.cards[key] = messageId;
  else cardFailed(state, key);
}

/** Keeps the queued reaction on the messages that wait behind a turn or a limit, and on no others. */
export function reactionWork(state: ThreadState): Work {
  const isWaiting = ({ id }: MessageRef): boolean => state.waiting.some((p) => p.message.id === id);
  const isMarked = ({ id }: MessageRef): boolean => state.marked.some((m) => m.message.id === id);

  const emoji = state.rules.queuedEmoji;
  const message =
    isHeldUp(state) && state.waiting.find((p) => !p.unposted && !isMarked(p.message))?.message;
  if (message && emoji) {
    return async () => {
      await chat.setReaction(state.thread, message, emoji, true);
      state.marked.push({ message, emoji });
    };
  }
  const stale = state.marked.find((mark) => !isWaiting(mark.message));
  if (!stale) return undefined;
  return async () => {
    await chat.setReaction(state.thread, stale.message, stale.emoji, false);
    state.marked = state.marked.filter((mark) => mark !== stale);
  };
}
