import { Connection, isGrpcServiceError } from '@temporalio/client';
import { SEARCH_ATTRIBUTES } from '../contracts/search-attributes.ts';
import type { TemporalAccess } from './threads.ts';

/** `INDEXED_VALUE_TYPE_KEYWORD` in Temporal's API. */
const KEYWORD = 2;

/**
 * Returns whether workflows may set our search attributes. Temporal Cloud, for one, does not let a
 * client register them, and setting an unknown one would stop the workflow.
 */
export async function registerSearchAttributes({ client, log }: TemporalAccess): Promise<boolean> {
  const { connection, options } = client;
  if (!(connection instanceof Connection)) return false;
  const { namespace } = options;
  try {
    const { customAttributes } = await connection.operatorService.listSearchAttributes({
      namespace,
    });
    const missing = Object.values(SEARCH_ATTRIBUTES).filter(({ name }) => !customAttributes[name]);
    if (missing.length === 0) return true;
    const searchAttributes = Object.fromEntries(missing.map(({ name }) => [name, KEYWORD]));
    await connection.operatorService.addSearchAttributes({ namespace, searchAttributes });
    // A cluster takes some seconds to spread the news, so they are used from the next start on.
    return false;
  } catch (error) {
    if (!isGrpcServiceError(error)) throw error;
    log.info({ cause: error.details }, 'This Temporal server takes no search attributes from us');
    return false;
  }
}
