import { sleep } from '@temporalio/workflow';
import { USAGE } from '../contracts/usage.ts';
import { keep } from './ledger.ts';

/** One UTC day's usage, which is kept for a little over a year. */
export function usage(saved: unknown): Promise<void> {
  return Promise.race([keep(USAGE, saved), sleep('400d')]);
}
