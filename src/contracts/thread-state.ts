import { z } from 'zod';
import { MessageRef, Person, ThreadRef } from '../chat/places.ts';
import { Post } from '../chat/post.ts';
import { ProjectBrief } from './project-brief.ts';
import { ThreadRules } from './signals.ts';
import { Choices, Prompt, Question, SessionFacts, Workplace } from './turn.ts';
import { Gauge, Spend } from './usage.ts';
import { Wait } from './waits.ts';

/** A message that the workflow owes the chat. A card is one with buttons, to be closed later. */
export const Letter = z.discriminatedUnion('kind', [
  z.object({ kind: z.enum(['notice', 'card']), key: z.string(), post: Post }),
  z.object({ kind: z.literal('close-card'), key: z.string(), post: Post }),
]);
export type Letter = z.infer<typeof Letter>;

const Turn = z.object({
  id: z.string(),
  agent: z.string(),
  predecessor: z.string().optional(),
  prompts: z.array(Prompt),
  /** The ids of the waiting messages that are to go into this turn. */
  hurried: z.array(z.string()).default([]),
  startedAt: z.number(),
  questions: z.array(Question),
  stoppedBy: z.string().optional(),
  /** The host must be told something, or has something to tell. */
  due: z.boolean(),
  begun: z.boolean(),
  /** Activities that ended in an error of ours. */
  errors: z.number(),
  inProject: z.boolean().optional(),
  /** The thread has been told that its project's host is away. */
  awaitsHost: z.boolean().optional(),
  /** The waits that it has begun, which an interrupted agent may ask for again. */
  waitIds: z.array(z.string()).optional(),
  /** The thread has been told that a wait was refused. */
  refusedWait: z.boolean().optional(),
});
export type Turn = z.infer<typeof Turn>;

/** All that a thread knows. It is stored in Temporal: add only optional or defaulted fields. */
export const ThreadState = z.object({
  version: z.literal(1),
  thread: ThreadRef,
  title: z.string(),
  rules: ThreadRules,
  /** Whether the thread exists in the chat. */
  opened: z.boolean(),
  deleted: z.boolean().default(false),
  /** A project's thread that we opened is renamed once: `found` until the chat shows `title`. */
  naming: z.enum(['wanted', 'found', 'done']).optional(),

  /** The latest events. Any event from `floor` or earlier counts as seen too. */
  seen: z.array(z.object({ id: z.string(), at: z.number() })).default([]),
  floor: z.number(),
  receipts: z.array(z.object({ ticket: z.string(), text: z.string().optional() })).default([]),

  waiting: z.array(Prompt).default([]),
  /** Prompts that arrived late, and wait for Run or Skip. */
  held: z.array(Prompt).default([]),
  turn: Turn.optional(),

  /** Fixed by the first turn, until a reset. */
  workplace: Workplace.optional(),
  /** The project whose workspace is still to be released. */
  occupied: ProjectBrief.optional(),
  host: z.string().optional(),
  /** Another worker runs this workflow, so orders must go by the host's own queue. */
  hostIsFar: z.boolean().default(false),
  /** The host that stopped answering, until a turn has ended on another. */
  lostHost: z.string().optional(),
  /** Set by /use, over the one in `rules`. */
  agent: z.string().optional(),
  /** The agent of the latest turn. */
  lastAgent: z.string().optional(),
  session: z
    .object({ agent: z.string(), id: z.string(), facts: SessionFacts.optional() })
    .optional(),
  choices: Choices.default({}),
  /** After a reset, until the host has been told to end the session. */
  retiring: z.boolean().default(false),
  /** The same, where only the process ends and `session` is kept. */
  restarting: z.boolean().default(false),
  resetAt: z.number().default(0),
  needsRecap: z.boolean().default(false),
  allowAll: z.boolean().default(false),

  /** All of the thread's turns. A reset keeps it, or that would be a way round the budget. */
  spend: Spend.optional(),
  lastSpend: Spend.optional(),
  gauge: Gauge.optional(),
  /** The thread's own budget, once an admin has raised it. */
  raisedTo: z.number().optional(),
  /** What the project had spent on that day, when its host last said. */
  daily: z.object({ day: z.string(), spent: z.number() }).optional(),
  /** No turn begins while a budget is used up. `key` is that of the card that says so. */
  pause: z
    .object({
      budget: z.enum(['thread', 'daily']),
      key: z.string(),
      raiseTo: z.number(),
      since: z.number(),
    })
    .optional(),
  toldUnpriced: z.boolean().default(false),

  /** What the agent is to be woken for, and for whom it was working. */
  waits: z.array(Wait.extend({ sender: Person })).default([]),
  /** Waits that were begun since a person last wrote. */
  unattended: z.number().default(0),
  /** No turn begins while a usage limit lasts. The stopped prompts are back in `waiting`. */
  parked: z
    .object({
      id: z.string(),
      agent: z.string(),
      until: z.number(),
      messageIds: z.array(z.string()),
    })
    .optional(),
  /** Turns in a row that a usage limit has ended. */
  limitHits: z.number().default(0),

  /** Only messages that mention the bot are prompts. */
  muted: z.boolean().default(false),
  otherBotSpoke: z.boolean().default(false),
  /** Turns asked for by bots since a person last wrote. */
  botTurns: z.number().default(0),

  outbox: z.array(Letter).default([]),
  /** The message id of each open card, by key. */
  cards: z.record(z.string(), z.string()).default({}),
  /** The messages on which the workflow has put the queued reaction. */
  marked: z.array(z.object({ message: MessageRef, emoji: z.string() })).default([]),
});
export type ThreadState = z.infer<typeof ThreadState>;
export type NewThread = z.input<typeof ThreadState>;
