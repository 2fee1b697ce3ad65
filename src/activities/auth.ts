import type { ActivityParts } from './parts.ts';

export function authActivities(_parts: ActivityParts): object {
  return {};
}
