import type { ActivityParts } from './parts.ts';

export function cronActivities(_parts: ActivityParts): object {
  return {};
}
