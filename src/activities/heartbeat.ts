import { heartbeat } from '@temporalio/activity';

/** Several beats fit in the 3 s after which a workflow takes an activity for lost. */
const INTERVAL_MS = 500;

/** Tells Temporal that the present activity is alive, until disposed of. */
export function keepAlive(details?: () => unknown): Disposable {
  return setInterval(() => heartbeat(details?.()), INTERVAL_MS);
}
