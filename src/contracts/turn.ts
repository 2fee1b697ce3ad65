import { z } from 'zod';
import { Attachment, MessageRef, Person, ThreadRef } from '../chat/places.ts';

/** One chat message for the agent. */
export const Prompt = z.object({
  message: MessageRef,
  at: z.number(),
  sender: Person,
  text: z.string(),
  quote: z.object({ author: z.string(), text: z.string() }).optional(),
  attachments: z.array(Attachment).optional(),
});
export type Prompt = z.infer<typeof Prompt>;

/** Whether this is one of the agent's own commands, which must reach it as typed and alone. */
export function isAgentCommand(prompt: Prompt): boolean {
  return prompt.text.startsWith('/');
}

export const Choice = z.object({
  id: z.string(),
  label: z.string(),
  effect: z.enum(['allow', 'deny', 'answer']),
});
export type Choice = z.infer<typeof Choice>;

/** Something that the agent asks a person. */
export const Question = z.object({
  id: z.string(),
  askedAt: z.number(),
  title: z.string(),
  detail: z.object({ text: z.string(), language: z.string().optional() }).optional(),
  /** Equal for the same action when a new process asks again, and for no other action. */
  fingerprint: z.string(),
  choices: z.array(Choice),
  answer: z
    .object({
      choice: Choice,
      by: Person,
      /** It may have reached a host, so no other host may apply it. */
      dispatched: z.boolean(),
    })
    .optional(),
});
export type Question = z.infer<typeof Question>;

/** All that a host needs to start a turn, or to bring a running one up to date. */
export const TurnOrder = z.object({
  id: z.string(),
  thread: ThreadRef,
  /** Set while the chat thread is still to be opened. */
  title: z.string().optional(),
  prompts: z.array(Prompt),
  startedAt: z.number(),
  agent: z.string(),
  sessionId: z.string().optional(),
  /** The thread held a conversation before it was ours, and the agent has not seen it. */
  needsRecap: z.boolean(),
  /** A recap leaves out what was said before this time. */
  resetAt: z.number(),
  allowAll: z.boolean(),
  questions: z.array(Question),
  stoppedBy: z.string().optional(),
  /** An earlier order for this turn may have reached a host. */
  begun: z.boolean(),
  /** The thread's earlier host stopped answering. */
  moved: z.boolean(),
});
export type TurnOrder = z.infer<typeof TurnOrder>;

/** Where a turn stands. `sessionId` is set once the session has been prompted. */
export type TurnReport =
  | { kind: 'asking'; sessionId?: string; questions: Question[] }
  | { kind: 'ended'; sessionId?: string; ending: string };
