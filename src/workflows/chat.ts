import { proxyActivities } from '@temporalio/workflow';
import type { ChatActivities } from '../contracts/activities.ts';

/** For activities that are safe to repeat, and are tried until they succeed. */
export const PATIENT = {
  startToCloseTimeout: '15m',
  heartbeatTimeout: '3s',
  retry: { initialInterval: '500ms', maximumInterval: '15s' },
} as const;

export const chat = proxyActivities<ChatActivities>(PATIENT);
