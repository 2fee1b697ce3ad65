import { z } from 'zod';
import { ChatError } from '../../chat/chat.ts';
import type { Attachment, ThreadRef } from '../../chat/places.ts';
import type { Upload } from '../../chat/post.ts';
import { download } from '../download.ts';
import { postTo, type Lane, type SlackApi } from './api.ts';
import { isRefusal } from './errors.ts';
import { escape } from './markup.ts';
import { SharedFile } from './message.ts';
import { defuse } from './pings.ts';

const FILE_HOST = 'https://files.slack.com';
const UPLOAD_DUE_MS = 120_000;
const NOT_READABLE =
  'Slack would not hand over the file. Give the app the scope files:read, then reinstall it.';

const FileInfo = z.object({ file: SharedFile });
const Slot = z.object({ upload_url: z.string(), file_id: z.string() });

export function attachmentOf({ id, name, mimetype, size, subtype }: SharedFile): Attachment {
  return { id, name, contentType: mimetype, bytes: size, isVoice: subtype === 'slack_audio' };
}

/** A file's address takes the bot token, so it is asked for anew and never leaves this function. */
export async function downloadFile(
  api: SlackApi,
  { bot_token, api_url }: { bot_token: string; api_url: string },
  id: string,
  limits: { maxBytes: number; signal: AbortSignal },
): Promise<Uint8Array> {
  const { url_private_download: url, size } = await describe(api, id);
  const isSlack = ({ origin }: URL): boolean =>
    [FILE_HOST, new URL(api_url).origin].includes(origin);
  const address = URL.parse(url ?? '');
  if (!address || !isSlack(address)) {
    throw new ChatError('rejected', 'The file is not stored at Slack. Upload a copy of it.');
  }
  // Slack sends whoever may not read a file on to the workspace's sign-in page, with status 200.
  let wasSentAway = false;
  const allows = (next: URL): boolean => !(wasSentAway = !isSlack(next));
  const headers = { authorization: `Bearer ${bot_token}` };
  const { data, contentType } = await download(address.href, { headers, allows, ...limits }).catch(
    (error: unknown) => {
      throw wasSentAway ? new ChatError('rejected', NOT_READABLE) : error;
    },
  );
  if (contentType?.startsWith('text/html') && data.length !== size) {
    throw new ChatError('rejected', NOT_READABLE);
  }
  return data;
}

/** Returns the id of a file that nobody sees yet. https://docs.slack.dev/messaging/working-with-files#uploading_files */
export async function storeFile(api: SlackApi, lane: Lane, file: Upload): Promise<string> {
  const args = { filename: file.name, length: file.data.length };
  const slot = Slot.parse(await api.call('files.getUploadURLExternal', lane, args));
  await postTo(slot.upload_url, 'a file', { body: Buffer.from(file.data) }, UPLOAD_DUE_MS);
  return slot.file_id;
}

export async function shareFile(
  api: SlackApi,
  thread: ThreadRef,
  file: { id: string; title: string },
  caption?: string,
): Promise<void> {
  await api.call('files.completeUploadExternal', thread, {
    channel_id: thread.channelId,
    thread_ts: thread.rootId || undefined,
    initial_comment: caption && escape(defuse(caption)),
    files: [file],
  });
}

async function describe(api: SlackApi, id: string): Promise<SharedFile> {
  try {
    return FileInfo.parse(await api.call('files.info', { id }, { file: id })).file;
  } catch (error) {
    if (isRefusal(error, 'missing_scope')) throw new ChatError('rejected', NOT_READABLE);
    if (!isRefusal(error, 'file_not_found', 'file_deleted')) throw error;
    throw new ChatError('message-gone', 'The file was deleted.');
  }
}
