import { PROJECT } from '../contracts/project.ts';
import { keep } from './ledger.ts';

/** One channel's project, with its settings. */
export function project(saved: unknown): Promise<void> {
  return keep(PROJECT, saved);
}
