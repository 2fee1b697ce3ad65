import type { Logger } from 'pino';
import type { Chat } from '../chat/chat.ts';
import type { Listener } from '../chat/listener.ts';
import type { AccessSettings, Settings } from '../config/settings.ts';

export interface Platform {
  name: string;
  label: string;
  access: AccessSettings;
  chat: Chat;
  createListener(): Listener;
}

/** The configured platforms. Each library is large, and is loaded only if it is used. */
export async function loadPlatforms(
  { discord, slack }: Settings,
  log: Logger,
): Promise<Platform[]> {
  const platforms: Platform[] = [];
  if (discord) {
    const { DiscordChat } = await import('./discord/chat.ts');
    const { DiscordListener } = await import('./discord/listener.ts');
    platforms.push({
      name: 'discord',
      label: 'Discord',
      access: discord,
      chat: new DiscordChat(discord, log),
      createListener: () => new DiscordListener(discord, log),
    });
  }
  if (slack) {
    const { SlackChat } = await import('./slack/chat.ts');
    const { SlackListener } = await import('./slack/listener.ts');
    platforms.push({
      name: 'slack',
      label: 'Slack',
      access: slack,
      chat: new SlackChat(slack, log),
      createListener: () => new SlackListener(slack, log),
    });
  }
  return platforms;
}
