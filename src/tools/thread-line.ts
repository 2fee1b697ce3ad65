import { within } from '../agents/timing.ts';
import type { ThreadId } from '../contracts/ids.ts';
import type { Ticketed } from '../contracts/signals.ts';
import { Threads, type Receipt, type TemporalAccess } from '../temporal/threads.ts';

/** Less than the 10 s after which GitHub gives up on a webhook. */
const PATIENCE_MS = 8_000;

/** Signals a thread for a caller who is waiting. Undefined if Temporal did not answer in time. */
export type ThreadLine = (thread: ThreadId, signal: Ticketed) => Promise<Receipt | undefined>;

/** `connected` gives nothing until this process has reached Temporal. */
export function threadLine(
  connected: () => TemporalAccess | undefined,
  patienceMs = PATIENCE_MS,
): ThreadLine {
  return async (thread, signal) => {
    const temporal = connected();
    if (!temporal) return undefined;
    // The caller is told to try again, so our own tries must end.
    const givenUp = new AbortController();
    const closing = AbortSignal.any([temporal.closing, givenUp.signal]);
    try {
      return await within(
        patienceMs,
        new Threads({ ...temporal, closing }).request(thread, signal),
      );
    } catch (error) {
      if (closing.aborted) return undefined;
      throw error;
    } finally {
      givenUp.abort();
    }
  };
}
