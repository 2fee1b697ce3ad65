import { z } from 'zod';
import * as field from './fields.ts';

/** Each has a section of that name. The console's chat needs none. */
export const PLATFORM_NAMES = ['discord', 'slack'] as const;
export type PlatformName = (typeof PLATFORM_NAMES)[number];

export const platformIds = {
  // https://discord.com/developers/docs/reference#snowflakes
  discord: field.id(
    /^\d{1,20}$/,
    'must be a Discord id, all digits. Turn on Developer Mode in Discord, then right-click and "Copy ID".',
  ),
  slack: field.id(
    /^[A-Z][A-Z0-9]+$/,
    'must be a Slack id in capitals, such as "C0123ABCDEF", not a name. Copy it from the channel\'s details or the member\'s profile.',
  ),
};

type IdList =
  | 'allowed_channels'
  | 'allowed_users'
  | 'admin_users'
  | 'approvers'
  | 'allowed_role_ids'
  | 'trusted_bot_ids';

function idLists(id: z.ZodType<string>): Record<IdList, z.ZodType<string[]>> {
  const ids = field.list(id).default([]);
  return {
    allowed_channels: ids,
    allowed_users: ids,
    admin_users: ids,
    approvers: ids,
    allowed_role_ids: ids,
    trusted_bot_ids: ids,
  };
}

const sharedKeys = {
  enabled: field.optionalFlag.optional(),
  allow_all_channels: field.optionalFlag,
  allow_all_users: field.optionalFlag,
  allow_dm: field.flag(false),
  allow_user_messages: field.choice(['multibot-mentions', 'involved', 'mentions']),
  allow_bot_messages: field.choice(['off', 'mentions', 'all'], {
    none: 'off',
    false: 'off',
    true: 'all',
  }),
  max_bot_turns: field.wholeNumber(100),
  // OpenAB's lanes never mix two senders in a turn, and neither does per-message.
  message_processing_mode: field.choice(['per-thread', 'per-message', 'steer'], {
    'per-lane': 'per-message',
  }),
};

type AccessKeys = z.output<z.ZodObject<typeof sharedKeys>> & Record<IdList, string[]>;
type Resolved<Keys> = Omit<Keys, 'allow_all_channels' | 'allow_all_users'> & {
  /** True when the channel list is empty, which leaves the decision to the user list. */
  allow_all_channels: boolean;
  /** True when the user list is empty, which leaves the decision to the channel list. */
  allow_all_users: boolean;
};

export type AccessSettings = Resolved<AccessKeys>;

const LISTS = [
  ['allow_all_channels', 'allowed_channels'],
  ['allow_all_users', 'allowed_users'],
] as const;

/** Whoever can prompt the bot can run commands on its host, so "everyone" is never implied. */
function checkAccess(access: AccessKeys, context: z.RefinementCtx): void {
  const report = (key: string, message: string): void =>
    context.addIssue({ code: 'custom', path: [key], message });

  for (const [all, list] of LISTS) {
    if (access[all] !== access[list].length > 0) continue;
    report(
      all,
      access[all]
        ? `is true, but ${list} is filled in. Remove one of the two.`
        : `is false, but ${list} is empty, so nobody could use the bot. Fill in the list or remove this key.`,
    );
  }
  const isUnlimited = LISTS.every(([, list]) => access[list].length === 0);
  if (isUnlimited && !LISTS.every(([all]) => access[all])) {
    report(
      'allowed_users',
      'is empty, and so is allowed_channels, so anyone could run commands on this machine. Add your user id, or set both allow_all_channels and allow_all_users to true.',
    );
  }
}

function resolveAccess<Keys extends AccessKeys>(keys: Keys): Resolved<Keys> {
  return {
    ...keys,
    allow_all_channels: keys.allowed_channels.length === 0,
    allow_all_users: keys.allowed_users.length === 0,
  };
}

const whenListsAreValid = field.onceValid(...LISTS.flat());

export const discordSchema = field
  .section({
    bot_token: field.requiredText,
    ...idLists(platformIds.discord),
    ...sharedKeys,
    api_url: field.url('https://discord.com/api'),
  })
  .superRefine(checkAccess, whenListsAreValid)
  .transform(resolveAccess);

export const slackSchema = field
  .section({
    bot_token: field.requiredText.refine(
      (token) => !token.startsWith('xapp-'),
      'holds the app token. Use the Bot User OAuth Token, which starts with xoxb-.',
    ),
    app_token: field.requiredText.refine(
      (token) => !token.startsWith('xoxb-'),
      'holds the bot token. Use the App-Level Token, which starts with xapp-.',
    ),
    ...idLists(platformIds.slack),
    ...sharedKeys,
    api_url: field.url('https://slack.com/api/'),
  })
  .superRefine(checkAccess, whenListsAreValid)
  .transform(resolveAccess);
