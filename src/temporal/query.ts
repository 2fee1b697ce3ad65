import { QUERY_TOO_EARLY } from '../contracts/queries.ts';

const TRIES = 3;

/** Sends a query again if a worker turns it away. `query-guard.ts` says why one would. */
export async function askWorkflow<T>(query: () => Promise<T>): Promise<T> {
  for (let tries = 1; ; tries++) {
    try {
      return await query();
    } catch (error) {
      const isEarly = Error.isError(error) && error.message === QUERY_TOO_EARLY;
      if (!isEarly || tries === TRIES) throw error;
    }
  }
}
