import { isGrpcServiceError, type Client } from '@temporalio/client';
import type { Logger } from 'pino';
import { wait } from '../chat/persist.ts';

/** https://grpc.io/docs/guides/status-codes/ */
const INVALID_ARGUMENT = 3;
const NOT_FOUND = 5;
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
      const cause = Error.isError(error) && isGrpcServiceError(error.cause) ? error.cause : error;
      if (!isGrpcServiceError(cause) || [INVALID_ARGUMENT, NOT_FOUND].includes(cause.code))
        throw error;
      if (tries === 1)
        log.warn({ cause: cause.details }, 'Temporal does not answer. Trying again.');
    }
    await wait(PAUSE_MS, closing);
  }
}
