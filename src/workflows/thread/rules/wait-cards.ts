import type { Block, Button } from '../../../chat/post.ts';
import { buttonId } from '../../../contracts/buttons.ts';
import type { Letter, ThreadState } from '../../../contracts/thread-state.ts';
import type { Limit, Wait } from '../../../contracts/waits.ts';
import { closed, span } from './cards.ts';

type Parked = NonNullable<ThreadState['parked']>;

/** With Try now and Cancel, these fill one row. /use reaches any other agent. */
const HAND_OVERS = 3;

export function waitCard({ id, kind, note, until }: Wait, now: number): Letter {
  const text =
    kind === 'time'
      ? `⏰ I will wake ${when(until, now)}.`
      : `📡 Waiting for an event. I will give up ${when(until, now)}.`;
  const blocks: Block[] = [{ kind: 'text', text }, ...quoted(note)];
  return { kind: 'card', key: keyOf(id), post: { blocks, buttons: [cancel(id)] } };
}

export function closeWaitCard({ id, kind, note }: Wait, outcome: string): Letter {
  const text = kind === 'time' ? '⏰ I set a time to wake.' : '📡 I waited for an event.';
  return closed(keyOf(id), [{ kind: 'text', text }, ...quoted(note)], outcome);
}

export function limitCard({ id, agent, until }: Parked, limit: Limit, now: number): Letter {
  const plan = (limit.resetAt ?? 0) > now ? 'go on' : 'try again';
  const text = `⏸️ ${agent} has reached a usage limit. I will ${plan} ${when(until, now)}.`;
  const buttons: Button[] = [
    { id: buttonId('unpark', id), label: 'Try now', style: 'primary' },
    ...limit.others
      .slice(0, HAND_OVERS)
      .map((other) => ({ id: buttonId('unpark', id, other), label: `Hand over to ${other}` })),
    cancel(id),
  ];
  return { kind: 'card', key: keyOf(id), post: { blocks: [{ kind: 'text', text }], buttons } };
}

export function closeLimitCard({ id, agent }: Parked, outcome: string): Letter {
  return closed(keyOf(id), [{ kind: 'text', text: `⏸️ ${agent} reached a usage limit.` }], outcome);
}

function keyOf(waitId: string): string {
  return `wait:${waitId}`;
}

function cancel(waitId: string): Button {
  return { id: buttonId('unwait', waitId), label: 'Cancel' };
}

function quoted(text: string): Block[] {
  return text ? [{ kind: 'quote', text }] : [];
}

function when(until: number, now: number): string {
  const time = new Date(until).toISOString().slice(0, 16).replace('T', ' ');
  return `in ${span(until - now)}, at ${time} UTC`;
}
