import { MessageFlags, type APIAttachment, type APIMessage } from 'discord.js';
import { ChatError } from '../../chat/chat.ts';
import type { Attachment } from '../../chat/places.ts';
import { download, tooLarge } from '../download.ts';

/** https://discord.com/developers/docs/reference#signed-attachment-cdn-urls */
const CDN = ['https://cdn.discordapp.com', 'https://media.discordapp.net'];

/** A message's own files, and those of the message that it forwards. */
export function filesOn(message: APIMessage): (APIAttachment & { isVoice: boolean })[] {
  const forwarded = message.message_snapshots?.map((snapshot) => snapshot.message) ?? [];
  return [message, ...forwarded].flatMap(({ attachments, flags = 0 }) =>
    (attachments ?? []).map((file) => ({
      ...file,
      isVoice: (flags & MessageFlags.IsVoiceMessage) !== 0,
    })),
  );
}

export function attachmentsOf(message: APIMessage): Attachment[] {
  return filesOn(message).map(({ id, filename, content_type, size, isVoice }) => ({
    id,
    name: filename,
    contentType: content_type,
    bytes: size,
    isVoice,
  }));
}

/** Links expire, so `message` is one that has just been fetched. The CDN is sent no token. */
export async function downloadFrom(
  message: APIMessage,
  attachmentId: string,
  apiUrl: string,
  limits: { maxBytes: number; signal: AbortSignal },
): Promise<Uint8Array> {
  const file = filesOn(message).find(({ id }) => id === attachmentId);
  if (!file) throw new ChatError('message-gone', 'The file was removed from its message.');
  if (file.size > limits.maxBytes) throw tooLarge(limits.maxBytes);
  const origins = [...CDN, new URL(apiUrl).origin];
  const allows = ({ origin }: URL): boolean => origins.includes(origin);
  return (await download(file.url, { ...limits, allows })).data;
}
