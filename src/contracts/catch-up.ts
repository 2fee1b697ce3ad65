import { z } from 'zod';

/** Temporal has every event of a platform from before `mark`, in epoch milliseconds. */
export const CatchUpMark = z.object({
  mark: z.number(),
  /** Typed commands after the mark that have been run. Some leave no other trace in Temporal. */
  answered: z.array(z.object({ id: z.string(), at: z.number() })).default([]),
});
export type CatchUpMark = z.infer<typeof CatchUpMark>;

export const ADVANCE_SIGNAL = 'advance';
