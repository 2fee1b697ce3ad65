import type { ThreadRef } from '../chat/places.ts';

export type ThreadId = Pick<ThreadRef, 'platform' | 'id'>;

/** Names a thread across platforms, in logs, the pool and the journal. */
export function threadKey(thread: ThreadId): string {
  return `${thread.platform}:${thread.id}`;
}

// Every id in Temporal starts with the bot's name, so that several bots can share a namespace.

export function threadWorkflowId(bot: string, thread: ThreadId): string {
  return `${bot}:thread:${threadKey(thread)}`;
}

export function catchUpWorkflowId(bot: string, platform: string): string {
  return `${bot}:catch-up:${platform}`;
}

/** Carries workflows, and the activities that any worker can do. */
export function sharedQueue(bot: string): string {
  return bot;
}

/** Carries turns to the one host that holds the agent's process and files. */
export function hostQueue(shared: string, host: string): string {
  return `${shared}:host:${host}`;
}
