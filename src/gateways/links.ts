import type { ThreadRef } from '../chat/places.ts';
import type { Settings } from '../config/settings.ts';

/** Where a person can open a thread. Undefined if its platform is not in the settings. */
export async function linkTo(
  thread: ThreadRef,
  { discord, slack }: Settings,
): Promise<string | undefined> {
  switch (thread.platform) {
    case 'discord':
      return discord && (await import('./discord/link.ts')).linkTo(thread, discord);
    case 'slack':
      return slack && (await import('./slack/link.ts')).linkTo(thread);
    default:
      return (await import('./web/link.ts')).linkTo(thread);
  }
}
