import { z } from 'zod';
import { DAY_MS } from './usage.ts';

export const WAIT_LIMITS = {
  shortestMs: 5_000,
  longestMs: 30 * DAY_MS,
  /** Times and events that one thread waits for at once. */
  perThread: 5,
  /** Waits that an agent may begin before a person writes in the thread again. */
  unattended: 24,
  noteCharacters: 500,
  eventBytes: 16_384,
} as const;

/** Something that the agent has asked to be woken for. */
export const Wait = z.object({
  /** The same for a repeat of the tool call in its turn. At most 40 characters, and no space. */
  id: z.string(),
  kind: z.enum(['time', 'event']),
  /** The agent's note to itself, or its description of the event. Secrets are masked. */
  note: z.string(),
  /** When it ends, or when the event is given up on. */
  until: z.number(),
});
export type Wait = z.infer<typeof Wait>;

/** Anything that a thread waits for with no turn running: a wait, or the end of a usage limit. */
export interface ListedWait extends Omit<Wait, 'kind'> {
  kind: Wait['kind'] | 'limit';
}

/** Why a prompt that no person wrote has come. Its text is then the wait's note. */
export const Wakening = z.discriminatedUnion('cause', [
  z.object({ cause: z.enum(['time', 'timeout']) }),
  z.object({ cause: z.literal('event'), body: z.string() }),
]);
export type Wakening = z.infer<typeof Wakening>;

/** A question of the agent's that grants nothing, and its answer if it has one. */
export const Asked = z.object({ question: z.string(), answer: z.string().optional() });
export type Asked = z.infer<typeof Asked>;

/** A rate or usage limit has stopped a turn. */
export const Limit = z.object({
  /** When it ends, if the agent said. */
  resetAt: z.number().optional(),
  /** The agent had begun the work. */
  worked: z.boolean(),
  ranTool: z.boolean().optional(),
  /** The agent may not have had these answers. */
  asked: z.array(Asked).optional(),
  /** The host's other agents, which could take over. */
  others: z.array(z.string()),
});
export type Limit = z.infer<typeof Limit>;
