import type { RawFile } from 'discord.js';
import type { Post, Upload } from '../../chat/post.ts';
import { isTooLarge, toChatError } from './errors.ts';
import { paginate } from './paginate.ts';
import { renderPost, type MessageBody } from './render.ts';

export type Send = (body: MessageBody, files?: RawFile[]) => Promise<unknown>;

/** Sends an answer of any length. If Discord refuses its file, the words still go, with a note. */
export async function sendAnswer(send: Send, post: Post, file?: Upload): Promise<void> {
  const { leading, last } = paginate(post);
  for (const page of leading) await send(renderPost(page)).catch(rethrow);
  try {
    await send(renderPost(last), file && [file]);
  } catch (error) {
    if (!file || toChatError(error).kind === 'unavailable') rethrow(error);
    const reason = isTooLarge(error)
      ? 'it is too large for Discord.'
      : 'Discord refused it. Check that the bot has Attach Files here.';
    const note = { kind: 'note', text: `${file.name} could not be sent: ${reason}` } as const;
    await sendAnswer(send, { ...last, blocks: [...last.blocks, note] });
  }
}

/** No cause is kept: it holds the whole file, and an address with the interaction's token. */
function rethrow(error: unknown): never {
  throw Object.assign(toChatError(error), { cause: undefined });
}
