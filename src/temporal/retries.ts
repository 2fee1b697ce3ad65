import { defaultGrpcRetryOptions, makeGrpcRetryInterceptor } from '@temporalio/client';
import { wait } from '../chat/wait.ts';

/**
 * The SDK's retries, with a way to end them. One that falls due on a closed connection throws from
 * its timer, which would end the process.
 */
export function endableRetries(longestPauseMs: number): {
  interceptor: ReturnType<typeof makeGrpcRetryInterceptor>;
  /** Resolves when the last retry has left. Call it before the connection is closed. */
  end(): Promise<void>;
} {
  const usual = defaultGrpcRetryOptions({ maxIntervalMs: () => longestPauseMs });
  let ended = false;
  let lastDueAt = 0;
  return {
    interceptor: makeGrpcRetryInterceptor({
      retryableDecider: (attempt, status) => !ended && usual.retryableDecider(attempt, status),
      delayFunction(attempt, status) {
        const delayMs = usual.delayFunction(attempt, status);
        lastDueAt = Math.max(lastDueAt, performance.now() + delayMs);
        return delayMs;
      },
    }),
    async end() {
      ended = true;
      // Timers are rounded to milliseconds, and this one must fire last.
      await wait(Math.max(0, lastDueAt - performance.now()) + 5);
    },
  };
}
