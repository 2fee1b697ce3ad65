import { z } from 'zod';
import type { Presence } from '../../chat/listener.ts';
import { persist } from '../../chat/persist.ts';
import type { SlackSettings } from '../../config/settings.ts';
import { SetupError } from '../../config/setup-error.ts';
import type { Identity, SlackApi } from './api.ts';
import { messageOf } from './errors.ts';

const PATIENCE_MS = 8000;

/** Each scope of slack-manifest.yaml. Where the bot can run without one, what is lost. */
export const SCOPES: Record<string, { without?: string }> = {
  'assistant:write': { without: "Slack's own working status is not shown" },
  'channels:history': {},
  'channels:read': {},
  'chat:write': {},
  commands: { without: '/longthread does not work' },
  'files:read': { without: 'attached files and voice clips cannot be read' },
  'files:write': { without: '/export-thread cannot send its file' },
  'groups:history': {},
  'groups:read': {},
  'im:history': { without: 'the bot hears no direct messages' },
  'im:read': { without: 'missed direct messages are not found' },
  'im:write': { without: 'the bot cannot send a file or a login link in a direct message' },
  'reactions:write': {},
  'users:read': {},
};
const ADD_SCOPE =
  'Add it under OAuth & Permissions at https://api.slack.com/apps, then reinstall the app.';

const ChannelPage = z.object({
  channels: z.array(z.object({ id: z.string(), name: z.string().optional() })),
});
type Channel = z.infer<typeof ChannelPage>['channels'][number];

/** The channels that the bot is in, less those that the settings leave out. */
export async function allowedChannels(
  api: SlackApi,
  settings: SlackSettings,
  extra?: ReadonlySet<string>,
): Promise<Channel[]> {
  const types = `public_channel,private_channel${settings.allow_dm ? ',im' : ''}`;
  const args = { types, exclude_archived: true };
  const pages = await Array.fromAsync(api.pages('users.conversations', { id: '' }, args));
  const isAllowed = ({ id, name }: Channel): boolean =>
    !name ||
    settings.allow_all_channels ||
    settings.allowed_channels.includes(id) ||
    Boolean(extra?.has(id));
  return pages.flatMap((page) => ChannelPage.parse(page).channels).filter(isAllowed);
}

export async function checkBot(api: SlackApi): Promise<Identity> {
  const bot = await patiently(() => api.identity());
  if (!bot.bot_id) {
    throw new SetupError(
      "slack.bot_token is a person's token. Use the Bot User OAuth Token, which starts with xoxb-.",
    );
  }
  return bot;
}

/** Checks the bot token, its scopes and its channels. */
export async function checkSetup(api: SlackApi, settings: SlackSettings): Promise<Presence> {
  const bot = await checkBot(api);
  const warnings = checkScopes(bot, settings);

  const channels = await patiently(() => allowedChannels(api, settings));
  const invite = `Type "/invite @${bot.user}"`;
  for (const id of settings.allowed_channels) {
    if (channels.some((channel) => channel.id === id)) continue;
    warnings.push(
      `The bot is not in channel ${id} of slack.allowed_channels. ${invite} there, or correct the id.`,
    );
  }
  const places = channels.flatMap(({ name }) => (name ? `#${name} in ${bot.team}` : []));
  if (places.length === 0 && settings.allow_all_channels) {
    warnings.push(`The bot is in no Slack channel yet. ${invite} in one.`);
  }
  return { botName: bot.user, places, warnings };
}

export function checkScopes(bot: Identity, settings: SlackSettings): string[] {
  // A proxy may drop the header that lists them. Then each call's own error names the fix.
  const granted = bot.response_metadata.scopes ?? Object.keys(SCOPES);
  const missing = Object.keys(SCOPES).filter((scope) => !granted.includes(scope));
  const needed = missing.filter(
    (scope) =>
      !SCOPES[scope]?.without || (settings.allow_dm && ['im:history', 'im:read'].includes(scope)),
  );
  const lacks = 'The Slack app lacks the bot scope';
  if (needed.length > 0) throw new SetupError(`${lacks} ${needed.join(', ')}. ${ADD_SCOPE}`);
  return missing.map((scope) => `${lacks} ${scope}, so ${SCOPES[scope]?.without}. ${ADD_SCOPE}`);
}

export async function patiently<T>(read: () => Promise<T>): Promise<T> {
  const patience = AbortSignal.timeout(PATIENCE_MS);
  let failure: unknown;
  try {
    return await persist(
      () => read().catch((error) => Promise.reject((failure = error))),
      patience,
    );
  } catch (error) {
    const advice = error === patience.reason ? '. Check the network and slack.api_url.' : '';
    throw new SetupError(messageOf(failure) + advice);
  }
}
