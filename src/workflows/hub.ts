import { HUB } from '../contracts/hub.ts';
import { keep } from './ledger.ts';

/** One platform's sections, and the list of its projects' channels. */
export function hub(saved: unknown): Promise<void> {
  return keep(HUB, saved);
}
