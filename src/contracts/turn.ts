import { z } from 'zod';
import { Attachment, MessageRef, Person, ThreadRef } from '../chat/places.ts';
import { ProjectBrief } from './project-brief.ts';
import { Gauge, Spend } from './usage.ts';
import { Asked, Limit, Wakening } from './waits.ts';

/** One chat message for the agent. */
export const Prompt = z.object({
  message: MessageRef,
  at: z.number(),
  sender: Person,
  text: z.string(),
  quote: z.object({ author: z.string(), text: z.string() }).optional(),
  attachments: z.array(Attachment).optional(),
  /** It came with a command, so `message` names nothing that the chat shows. */
  unposted: z.boolean().optional(),
  /** A wait has ended. `sender` is then the person for whom the agent was working. */
  woken: Wakening.optional(),
  /** The agent was working on it when a usage limit ended an earlier turn. */
  begun: z.boolean().optional(),
  /** What the agent had asked about it by then. */
  asked: z.array(Asked).optional(),
});
export type Prompt = z.infer<typeof Prompt>;

/** Whether this is one of the agent's own commands, which must reach it as typed and alone. */
export function isAgentCommand(prompt: Prompt): boolean {
  return !prompt.woken && prompt.text.startsWith('/');
}

export const Choice = z.object({
  id: z.string(),
  label: z.string(),
  effect: z.enum(['allow', 'deny', 'answer']),
});
export type Choice = z.infer<typeof Choice>;

/** The id of a choice that a person has typed is this, followed by their words. */
export const TYPED = 'typed:';

/** The id of the choice that stands in when a person writes a message instead of answering. */
export const PASSED_OVER = 'passed-over';

/** Something that the agent asks a person. */
export const Question = z.object({
  id: z.string(),
  /** When its card went out. */
  shownAt: z.number().optional(),
  title: z.string(),
  detail: z.object({ text: z.string(), language: z.string().optional() }).optional(),
  /** Equal for the same action when a new process asks again, and for no other action. */
  fingerprint: z.string(),
  choices: z.array(Choice),
  /** It grants nothing, so anyone who may prompt may answer. */
  isQuestion: z.boolean().optional(),
  /** The answer may be typed into a form. */
  takesText: z.boolean().optional(),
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

/** The model and mode that people have picked for a thread. */
export const Choices = z.object({ model: z.string().optional(), mode: z.string().optional() });
export type Choices = z.infer<typeof Choices>;

/** What the agent last said of its session, for people to read. */
export const SessionFacts = z.object({
  model: z.string().optional(),
  mode: z.string().optional(),
  usage: z
    .object({
      used: z.number().optional(),
      size: z.number().optional(),
      cost: z.object({ amount: z.number(), currency: z.string() }).optional(),
    })
    .optional(),
});
export type SessionFacts = z.infer<typeof SessionFacts>;

/** Where a thread works: in its project, else in the folder where its first session began. */
export const Workplace = z.object({
  project: ProjectBrief.optional(),
  /** As the host last reported it. */
  folder: z.string().optional(),
});
export type Workplace = z.infer<typeof Workplace>;

/** All that a host needs to start a turn, or to bring a running one up to date. */
export const TurnOrder = Workplace.extend({
  id: z.string(),
  thread: ThreadRef,
  /** Set while the chat thread is still to be opened. */
  title: z.string().optional(),
  /** The report should suggest a better title. */
  wantsName: z.boolean().optional(),
  prompts: z.array(Prompt),
  /** Waiting messages that must reach the agent now. They wait on unless the report names them. */
  hurried: z.array(Prompt).optional(),
  startedAt: z.number(),
  agent: z.string(),
  /** The agent that had the thread before this turn, if it was another. */
  predecessor: z.string().optional(),
  sessionId: z.string().optional(),
  gauge: Gauge.optional(),
  /** The dollars that are left of the thread's budget, if it has one. */
  allowance: z.number().optional(),
  choices: Choices.optional(),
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

const Progress = z.object({
  sessionId: z.string().optional(),
  facts: SessionFacts.optional(),
  folder: z.string().optional(),
  /** This turn's, so far. */
  spend: Spend.optional(),
});
export type Progress = z.infer<typeof Progress>;

export const EndReport = Progress.extend({
  kind: z.literal('ended'),
  ending: z.string(),
  name: z.string().optional(),
  gauge: Gauge.optional(),
  /** What the project has spent on the day when this turn began, this turn included. */
  spentToday: z.number().optional(),
  /** A budget kept the turn from starting, or stopped it on its way. */
  overBudget: z.enum(['unstarted', 'stopped']).optional(),
  limit: Limit.optional(),
  /** The ids of the hurried messages that the agent got in this turn. */
  steered: z.array(z.string()).optional(),
});

export type EndReport = z.infer<typeof EndReport>;

/** Where a turn stands. `sessionId` is set once the session has been prompted. */
export type TurnReport = (Progress & { kind: 'asking'; questions: Question[] }) | EndReport;
