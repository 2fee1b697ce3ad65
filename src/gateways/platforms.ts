import type { Hono } from 'hono';
import type { Logger } from 'pino';
import type { Chat } from '../chat/chat.ts';
import type { Listener } from '../chat/listener.ts';
import type { ThreadRef } from '../chat/places.ts';
import type { PlatformName } from '../config/platforms.ts';
import type { AccessSettings, Settings } from '../config/settings.ts';
import type { Guide } from './directory.ts';
import type { WebOptions } from './web/platform.ts';

export interface Platform {
  name: string;
  label: string;
  access: AccessSettings;
  chat: Chat;
  createListener(): Listener;
  /** Where a person can open a thread. */
  linkTo(thread: ThreadRef): string | Promise<string>;
  /** The API of the one platform that we serve ourselves, in the console. */
  routes?: Hono;
}

/** The browser chat. It has no settings, and keeps its messages in the state folder. */
export async function loadWeb(options: WebOptions, log: Logger): Promise<Platform & Disposable> {
  const { openWeb } = await import('./web/platform.ts');
  const { ACCESS, linkTo } = await import('./web/places.ts');
  const { listener, ...web } = openWeb(options, log);
  return {
    ...web,
    name: 'web',
    label: 'Browser',
    access: ACCESS,
    createListener: () => listener,
    linkTo,
  };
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
    const chat = new DiscordChat(discord, log);
    platforms.push({
      name: 'discord',
      label: 'Discord',
      access: discord,
      chat,
      createListener: () => new DiscordListener(discord, log),
      linkTo: (thread) => chat.linkTo(thread),
    });
  }
  if (slack) {
    const { SlackChat } = await import('./slack/chat.ts');
    const { SlackListener } = await import('./slack/listener.ts');
    const { linkTo } = await import('./slack/ids.ts');
    platforms.push({
      name: 'slack',
      label: 'Slack',
      access: slack,
      chat: new SlackChat(slack, log),
      createListener: () => new SlackListener(slack, log),
      linkTo,
    });
  }
  return platforms;
}

/** What the wizard and the doctor know of each platform. Its library is loaded on the first call. */
export const GUIDES: { name: PlatformName; label: string; load(): Promise<Guide> }[] = [
  {
    name: 'discord',
    label: 'Discord',
    load: async () => (await import('./discord/directory.ts')).guide,
  },
  { name: 'slack', label: 'Slack', load: async () => (await import('./slack/directory.ts')).guide },
];
