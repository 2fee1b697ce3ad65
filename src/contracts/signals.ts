import { z } from 'zod';
import { Person } from '../chat/places.ts';
import { ProjectBrief } from './project-brief.ts';
import { Prompt } from './turn.ts';
import { Wait } from './waits.ts';

/** The settings that a thread goes by. Each prompt brings the present ones. */
export const ThreadRules = z.object({
  agent: z.string(),
  /** Whether waiting messages join into one turn. */
  joinsPrompts: z.boolean(),
  /** Whether a message goes into the running turn at once. */
  steers: z.boolean(),
  maxBotTurns: z.number(),
  askAfterMs: z.number(),
  idleMs: z.number(),
  hostTimeoutMs: z.number(),
  /** The reaction on a waiting message, if reactions are on. */
  queuedEmoji: z.string().optional(),
  /** Whether the server knows our search attributes. */
  searchable: z.boolean(),
  project: ProjectBrief.optional(),
});
export type ThreadRules = z.infer<typeof ThreadRules>;

/** Every signal names the event behind it, so that it takes effect once. */
const event = z.object({ eventId: z.string(), at: z.number() });

/** A signal whose sender will come back, with this ticket, to ask what became of it. */
const ticketed = event.extend({ ticket: z.string().optional() });

const request = ticketed.extend({ by: Person });

/** An entry from one of this agent's lists. */
const picked = request.extend({ agent: z.string(), value: z.string(), name: z.string() });

/** What a thread can be told. `kind` is also the signal's name. */
export const Signal = z.discriminatedUnion('kind', [
  event.extend({
    kind: z.literal('prompt'),
    prompt: Prompt,
    mentioned: z.boolean(),
    /** It has no mention, and counts only while no other bot has spoken in the thread. */
    onlyIfSoleBot: z.boolean(),
    rules: ThreadRules,
  }),
  /** A message was edited or, with no text, deleted. */
  event.extend({ kind: z.literal('revise'), messageId: z.string(), text: z.string().optional() }),
  /** Someone wrote in the thread, but not to this bot. */
  event.extend({ kind: z.literal('overheard'), isBot: z.boolean() }),
  request.extend({ kind: z.literal('cancel'), turnId: z.string().optional() }),
  request.extend({ kind: z.literal('reset') }),
  /** A new process for the same session. It stops the turn named, and no other. */
  request.extend({ kind: z.literal('restart'), turnId: z.string().optional() }),
  /** Send now: the waiting messages, and `prompt` after them, do not wait for the turn to end. */
  request.extend({ kind: z.literal('hurry'), prompt: Prompt.optional() }),
  request.extend({ kind: z.literal('mute'), on: z.boolean() }),
  request.extend({ kind: z.literal('use'), agent: z.string() }),
  picked.extend({ kind: z.literal('choose'), list: z.enum(['model', 'mode']) }),
  picked.extend({ kind: z.literal('resume') }),
  request.extend({
    kind: z.literal('decision'),
    /** Absent when it was typed: then it is for the one open question. */
    questionId: z.string().optional(),
    /** `allow`, `deny`, `allow-all`, or the position of a choice. */
    pick: z.string(),
  }),
  /** The answer to a question that is no approval: the position of a choice, or typed words. */
  request.extend({
    kind: z.literal('reply'),
    questionId: z.string(),
    pick: z.string(),
    text: z.string().optional(),
  }),
  /** From the agent's tool, in this turn. A receipt with text is a refusal. */
  ticketed.extend({ kind: z.literal('wait'), turnId: z.string(), wait: Wait }),
  /** The POST that a wait was for. A receipt with text is a refusal. */
  ticketed.extend({ kind: z.literal('happened'), waitId: z.string(), body: z.string() }),
  /** Cancels one of the thread's listed waits. */
  request.extend({ kind: z.literal('unwait'), waitId: z.string() }),
  /** Goes on with the turn that a usage limit has parked: now, and with `agent` if one is named. */
  request.extend({ kind: z.literal('unpark'), waitId: z.string(), agent: z.string().optional() }),
  /** Run or Skip, for a prompt that arrived late. */
  request.extend({ kind: z.literal('release'), messageId: z.string(), run: z.boolean() }),
  /** Raise the budget, on the card with this key. */
  request.extend({ kind: z.literal('raise'), key: z.string() }),
  /** From the host: the turn has changed while no activity was attached to it. */
  event.extend({ kind: z.literal('wake'), turnId: z.string() }),
  event.extend({ kind: z.literal('deleted') }),
]);
export type Signal = z.infer<typeof Signal>;
export type SignalOf<Kind extends Signal['kind']> = Extract<Signal, { kind: Kind }>;
export type Request = Extract<Signal, { by: Person }>;
export type Ticketed = Request | SignalOf<'wait' | 'happened'>;
