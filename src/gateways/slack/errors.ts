import { webApi } from '@slack/bolt';
import { ChatError, type ChatErrorKind } from '../../chat/chat.ts';

const UNREACHABLE: [codes: string[], advice: string][] = [
  [['not_in_channel', 'channel_not_found'], 'The bot is not in this channel. Add it with /invite.'],
  [['user_not_in_channel'], 'The person has left the channel.'],
  [['is_archived'], 'The channel is archived.'],
  [['thread_not_found', 'invalid_thread_ts', 'cannot_reply_to_message'], 'The thread is gone.'],
  [
    [
      'restricted_action',
      'restricted_action_read_only_channel',
      'restricted_action_thread_locked',
      'restricted_action_non_threadable_channel',
      'thread_locked',
      'ekm_access_denied',
    ],
    'The bot may not write here. Ask an admin of the workspace to allow it.',
  ],
  [['messages_tab_disabled'], "Turn on the Messages Tab under App Home in the app's settings."],
  [['missing_scope'], 'The app lacks a scope. Update it from slack-manifest.yaml and reinstall.'],
  [
    ['invalid_auth', 'not_authed', 'token_revoked', 'token_expired', 'account_inactive'],
    'Slack refuses slack.bot_token. Copy the Bot User OAuth Token (xoxb-) from OAuth & Permissions at https://api.slack.com/apps.',
  ],
];
const MESSAGE_GONE = ['message_not_found', 'edit_window_closed'];
const PASSING = [
  'internal_error',
  'fatal_error',
  'service_unavailable',
  'request_timeout',
  'ratelimited',
  'rate_limited',
  'streaming_state_conflict',
];

/** Slack answered HTTP 200 with `ok: false`. */
class Refusal extends ChatError {
  readonly code: string;

  constructor(kind: ChatErrorKind, message: string, code: string) {
    super(kind, message);
    this.code = code;
  }
}

export function isRefusal(error: unknown, ...codes: string[]): boolean {
  return error instanceof Refusal && codes.includes(error.code);
}

export const messageOf = (error: unknown): string =>
  error instanceof Error ? error.message : String(error);

/** The library's error is not kept as the cause, since it can quote a request's headers. */
export function toChatError(method: string, error: unknown, token: string): ChatError {
  // The library also passes off a body that is not JSON, such as a proxy's page, as an error code.
  if (!(error instanceof webApi.WebAPIPlatformError) || !/^\w+$/.test(error.data.error)) {
    const reason = messageOf(error).replaceAll(token, '[token]').slice(0, 200);
    return new ChatError('unavailable', `Slack did not answer ${method}: ${reason}`);
  }
  const code = error.data.error;
  const said = `Slack answered ${method} with ${code}.`;
  const advice = UNREACHABLE.find(([codes]) => codes.includes(code))?.[1];
  if (advice) return new Refusal('unreachable', `${said} ${advice}`, code);
  if (MESSAGE_GONE.includes(code)) return new Refusal('message-gone', said, code);
  return new Refusal(PASSING.includes(code) ? 'unavailable' : 'rejected', said, code);
}
