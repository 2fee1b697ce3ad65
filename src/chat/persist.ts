import { failedAs } from './chat.ts';
import { wait } from './wait.ts';

const FIRST_WAIT_MS = 200;
const LONGEST_WAIT_MS = 15_000;

/**
 * Repeats a call to a chat, with growing waits, for as long as the chat is unavailable. Any other
 * error is passed on. Once `signal` aborts, there is no further try and it rejects with the reason.
 */
export async function persist<T>(write: () => Promise<T>, signal?: AbortSignal): Promise<T> {
  for (let waitMs = FIRST_WAIT_MS; ; waitMs = Math.min(waitMs * 2, LONGEST_WAIT_MS)) {
    signal?.throwIfAborted();
    try {
      return await write();
    } catch (error) {
      if (!failedAs(error, 'unavailable')) throw error;
    }
    // Spread out, so that the threads that failed together do not all come back together.
    await wait(waitMs * (0.75 + Math.random() / 4), signal);
  }
}
