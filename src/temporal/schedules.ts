import type { Settings } from '../config/settings.ts';
import type { ThreadRules } from '../contracts/signals.ts';
import type { TemporalAccess } from './threads.ts';

export async function syncSchedules(
  _temporal: TemporalAccess,
  _jobs: Settings['cron']['jobs'],
  _rules: Record<string, ThreadRules>,
): Promise<void> {}
