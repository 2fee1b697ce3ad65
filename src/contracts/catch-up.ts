import { z } from 'zod';

/** Temporal has every event of a platform from before `mark`, in epoch milliseconds. */
export const CatchUpMark = z.object({ mark: z.number() });
export type CatchUpMark = z.infer<typeof CatchUpMark>;

export const ADVANCE_SIGNAL = 'advance';
