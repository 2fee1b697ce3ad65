import { DiscordAPIError, RESTJSONErrorCodes as Code } from 'discord.js';
import { ChatError, type ChatErrorKind } from '../../chat/chat.ts';

export const BAD_TOKEN =
  'Discord refused discord.bot_token. Open https://discord.com/developers/applications, choose the application, then Bot, press Reset Token, and use the new token.';
export const THREAD_LOCKED =
  'This thread is locked. Ask a moderator to unlock it, or start a new one.';

/** https://discord.com/developers/docs/topics/opcodes-and-status-codes#json */
const KNOWN: Record<number | string, [ChatErrorKind, string]> = {
  [Code.UnknownMessage]: ['message-gone', 'The message was deleted.'],
  [Code.UnknownChannel]: [
    'unreachable',
    'The thread was deleted. Mention the bot to start a new one.',
  ],
  [Code.ThreadLocked]: ['unreachable', THREAD_LOCKED],
  [Code.InvalidActionOnArchivedThread]: [
    'unreachable',
    'The thread is archived. Write in it to reopen it.',
  ],
  [Code.MissingAccess]: [
    'unreachable',
    'The bot cannot see this channel. Give it View Channel there.',
  ],
  [Code.MissingPermissions]: [
    'unreachable',
    'The bot lacks a permission in this channel. It needs Send Messages, Send Messages in Threads, Create Public Threads, Read Message History and Add Reactions.',
  ],
  [Code.CannotSendMessagesToThisUser]: [
    'unreachable',
    "This person takes no DMs from the bot. They can allow them in the server's privacy settings.",
  ],
  [Code.CannotExecuteActionOnThisChannelType]: [
    'unreachable',
    'This channel cannot hold threads. Use a text channel or a forum.',
  ],
  [Code.MaximumActiveThreads]: [
    'unreachable',
    'The server has too many active threads. Close some.',
  ],
  [Code.MaximumNumberOfReactionsReached]: [
    'rejected',
    'The message has no room for more reactions.',
  ],
};

export function toChatError(cause: unknown): ChatError {
  if (!(cause instanceof DiscordAPIError)) {
    return new ChatError('unavailable', `Discord did not answer: ${String(cause)}`, { cause });
  }
  if (cause.status === 401) return new ChatError('unreachable', BAD_TOKEN, { cause });
  const [kind, message] = KNOWN[cause.code] ?? [
    cause.status === 403 ? 'unreachable' : 'rejected',
    `Discord refused the request: ${cause.message} (${cause.code})`,
  ];
  return new ChatError(kind, message, { cause });
}

/** Whether Discord answered with one of these error codes. */
export function hasCode(error: unknown, ...codes: Code[]): boolean {
  const cause = error instanceof ChatError ? error.cause : error;
  return cause instanceof DiscordAPIError && codes.some((code) => code === cause.code);
}

/** Not every 413 comes with a code. */
export function isTooLarge(error: unknown): boolean {
  return (
    error instanceof DiscordAPIError &&
    (error.status === 413 || hasCode(error, Code.RequestEntityTooLarge))
  );
}

/** Why a file was not sent. No cause is kept: it holds the whole file. */
export function toUploadError(error: unknown, name: string): unknown {
  if (!(error instanceof ChatError)) return error;
  if (isTooLarge(error.cause))
    return new ChatError('rejected', `${name} is too large for Discord.`);
  if (!hasCode(error, Code.MissingPermissions)) return new ChatError(error.kind, error.message);
  return new ChatError(
    'rejected',
    `Discord refused ${name}. Check that the bot has Attach Files here.`,
  );
}

/** Gives undefined where Discord answers with one of these error codes. */
export async function unless<T>(codes: Code[], call: Promise<T>): Promise<T | undefined> {
  try {
    return await call;
  } catch (error) {
    if (hasCode(error, ...codes)) return undefined;
    throw error;
  }
}
