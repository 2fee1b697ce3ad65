import { isDeepStrictEqual } from 'node:util';
import type { types } from '@slack/bolt';
import type { Block, Post, StepState } from '../../chat/post.ts';
import { shorten } from '../../chat/shorten.ts';
import { draw, textOf } from './blocks.ts';
import { defuse, defuseSoFar } from './pings.ts';

// https://docs.slack.dev/reference/methods/chat.appendStream
const MAX_TASK_TITLE = 256;
const STATUSES: Record<StepState, types.TaskUpdateChunk['status']> = {
  pending: 'pending',
  running: 'in_progress',
  done: 'complete',
  failed: 'error',
};

/** A post's blocks as the chunks that would stream it whole, one for each block. */
export function chunksOf(post: Post): types.AnyChunk[] {
  const blocks = post.blocks.filter((block) => textOf(block).trim() !== '');
  return blocks.flatMap((block, index): types.AnyChunk[] => {
    if (block.kind !== 'markdown') return [wholeChunk(block, index)];
    const isGrowing = post.live && index === blocks.length - 1;
    const text = isGrowing ? defuseSoFar(block.text) : defuse(block.text);
    const gap = blocks[index - 1]?.kind === 'markdown' ? '\n\n' : '';
    return text ? [{ type: 'markdown_text', text: gap + text }] : [];
  });
}

/**
 * A stream cannot take back a placeholder such as "Working…", but it can change a task card. So a
 * lone note is shown as one, which is ticked off once there is more to show.
 */
export function placeholderOf({ blocks: [first, ...rest] }: Post): types.AnyChunk | undefined {
  if (first?.kind !== 'note' || rest.length > 0) return undefined;
  return wholeChunk({ kind: 'step', id: '', title: first.text, state: 'running' }, -1);
}

export const PLACEHOLDER_DONE = wholeChunk(
  { kind: 'step', id: '', title: 'Started', state: 'done' },
  -1,
);

/** A task is named by its place, so that a step that takes another's place replaces its card. */
function wholeChunk(block: Block, index: number): types.AnyChunk {
  if (block.kind !== 'step') return { type: 'blocks', blocks: [draw(block)] };
  const title = shorten(defuse(block.title), MAX_TASK_TITLE) || '…';
  return { type: 'task_update', id: `step-${index + 1}`, title, status: STATUSES[block.state] };
}

/** What to append to get from `sent` to `wanted`, or undefined if appending cannot. */
export function chunksBetween(
  sent: types.AnyChunk[],
  wanted: types.AnyChunk[],
): types.AnyChunk[] | undefined {
  const changes: types.AnyChunk[] = [];
  for (const [index, old] of sent.entries()) {
    const now = wanted[index];
    if (isDeepStrictEqual(old, now)) continue;
    if (old.type === 'task_update' && now?.type === 'task_update') {
      changes.push(now);
      continue;
    }
    const isLastText =
      index === sent.length - 1 && old.type === 'markdown_text' && now?.type === 'markdown_text';
    if (!isLastText || !now.text.startsWith(old.text)) return undefined;
    changes.push({ ...now, text: now.text.slice(old.text.length) });
  }
  return [...changes, ...wanted.slice(sent.length)];
}
