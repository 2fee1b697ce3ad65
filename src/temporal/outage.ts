import type { Client } from '@temporalio/client';
import type { Logger } from 'pino';
import { wait } from '../chat/wait.ts';
import { failedWith, grpcFailure } from './grpc.ts';

const TRY_MS = 10_000;
const PAUSE_MS = 250;

/** Repeats a call for as long as Temporal is away, or until `closing` aborts. */
export async function throughOutage<T>(
  { client, closing, log }: { client: Client; closing: AbortSignal; log: Logger },
  call: () => Promise<T>,
): Promise<T> {
  for (let tries = 1; ; tries++) {
    closing.throwIfAborted();
    try {
      return await client.withDeadline(Date.now() + TRY_MS, call);
    } catch (error) {
      const cause = grpcFailure(error);
      if (!cause || failedWith(error, 'INVALID_ARGUMENT', 'NOT_FOUND')) throw error;
      if (tries === 1)
        log.warn({ cause: cause.details }, 'Temporal does not answer. Trying again.');
    }
    await wait(PAUSE_MS, closing);
  }
}
