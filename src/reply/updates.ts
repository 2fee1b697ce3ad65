import { z } from 'zod';
import { StepState } from '../chat/post.ts';

/** What a turn does, reduced to what a reply shows. Secrets are masked before this point. */
export const Update = z.discriminatedUnion('kind', [
  /** The next piece of the answer, in Markdown. */
  z.object({ kind: z.literal('text'), text: z.string() }),
  /** The agent reasons. Its thoughts are not shown. */
  z.object({ kind: z.literal('thought') }),
  /** A tool call's whole present state. A later update with the same id replaces it. */
  z.object({
    kind: z.literal('tool'),
    id: z.string(),
    title: z.string(),
    activity: z.enum(['coding', 'web', 'other']),
    state: StepState,
  }),
  /** The whole plan, which replaces the one before. */
  z.object({
    kind: z.literal('plan'),
    entries: z.array(z.object({ title: z.string(), state: StepState })),
  }),
  /** A remark from the bridge, in plain text. */
  z.object({ kind: z.literal('note'), text: z.string() }),
  /** Something else is posted in the thread now, so what follows goes in a new message. */
  z.object({ kind: z.literal('break') }),
]);
export type Update = z.infer<typeof Update>;

/** How a turn ended. */
export const Ending = z.discriminatedUnion('kind', [
  z.object({ kind: z.enum(['finished', 'refused', 'token-limit', 'request-limit']) }),
  z.object({ kind: z.literal('stopped'), by: z.string() }),
  /** `reason` is plain text that names the cause and what to do next. */
  z.object({ kind: z.literal('failed'), reason: z.string() }),
  /** A rate or usage limit, in the agent's words. `resetAt` is when it ends, if the agent said. */
  z.object({ kind: z.literal('limited'), reason: z.string(), resetAt: z.number().optional() }),
]);
export type Ending = z.infer<typeof Ending>;
