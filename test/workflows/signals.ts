import type { Signal, SignalOf, ThreadRules } from '../../src/contracts/signals.ts';
import type { NewThread } from '../../src/contracts/thread-state.ts';
import type { Question } from '../../src/contracts/turn.ts';

const alice = { id: 'U1', name: 'alice', displayName: 'Alice', isBot: false };
export const robot = { id: 'B1', name: 'robot', displayName: 'Robot', isBot: true };

export const RULES: ThreadRules = {
  agent: 'scripted',
  joinsPrompts: true,
  steers: false,
  maxBotTurns: 3,
  askAfterMs: 3_600_000,
  idleMs: 3_600_000,
  hostTimeoutMs: 60_000,
  queuedEmoji: '👀',
  searchable: false,
};

export function newThread(id: string, rules = RULES): NewThread {
  const thread = { platform: 'test', id, channelId: 'C1', rootId: id, isDirect: false };
  return { version: 1, thread, title: 'A title', rules, opened: false, floor: 0 };
}

/** A prompt whose text is also its message id and its event id. */
export function prompt(
  text: string,
  { sender = alice, at = Date.now(), rules = RULES, onlyIfSoleBot = false, id = text } = {},
): SignalOf<'prompt'> {
  const message = { channelId: 'C1', id };
  return {
    kind: 'prompt',
    eventId: id,
    at,
    prompt: { message, at, sender, text },
    mentioned: !onlyIfSoleBot,
    onlyIfSoleBot,
    rules,
  };
}

export function signal<Kind extends Signal['kind']>(
  kind: Kind,
  fields: Partial<SignalOf<Kind>> = {},
): SignalOf<Kind> {
  const eventId = crypto.randomUUID();
  return { kind, eventId, ticket: eventId, at: Date.now(), by: alice, ...fields } as never;
}

export function question(id: string, shownAt = Date.now() - 1): Question {
  return {
    id,
    shownAt,
    title: `Run ${id}`,
    detail: { text: `touch ${id}` },
    fingerprint: `print-${id}`,
    choices: [
      { id: 'no', label: 'Reject', effect: 'deny' },
      { id: 'go', label: 'Allow', effect: 'allow' },
    ],
  };
}
