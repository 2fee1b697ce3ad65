import { pathToFileURL } from 'node:url';
import type { ContentBlock } from '@agentclientprotocol/sdk';
import type { Logger } from 'pino';
import { ChatError, type Chat } from '../chat/chat.ts';
import { persist } from '../chat/persist.ts';
import type { Attachment, MessageRef, ThreadRef } from '../chat/places.ts';
import type { Mask } from '../config/mask.ts';
import type { Settings } from '../config/settings.ts';
import type { Prompt } from '../contracts/turn.ts';
import { FileError } from './file-error.ts';
import { safeName, save } from './folder.ts';
import { imageBlock, isImage } from './image.ts';
import { LIMITS, MEGABYTE, stepSignal } from './limits.ts';
import { audioType, transcribe } from './speech.ts';
import { inert, tagged } from './tags.ts';
import { textOf } from './text.ts';

/** A download that fails is tried again for this long, while the rest of the prompt waits. */
const RETRY_MS = 3_000;

export interface AttachmentParts {
  chat: Pick<Chat, 'download'>;
  thread: ThreadRef;
  /** What the agent takes in a prompt. */
  accepts: { image: boolean; audio: boolean };
  workingDir: string;
  stt: Settings['stt'];
  mask: Mask;
  log: Logger;
  signal: AbortSignal;
  /** Shows a line in the thread. */
  note(text: string): void;
}

/** A prompt's files, as the agent gets them. Never rejects: a file that fails is named instead. */
export async function attachmentContent(
  { message, attachments = [] }: Prompt,
  parts: AttachmentParts,
): Promise<ContentBlock[]> {
  const files = new MessageFiles(message, parts);
  const content: ContentBlock[] = [];
  // One at a time, so that memory holds a single file.
  for (const attachment of attachments) {
    if (parts.signal.aborted) break;
    content.push(...(await files.content(attachment)));
  }
  return content;
}

/** Takes the files of one message, within the limits that they share. */
class MessageFiles {
  readonly #message: MessageRef;
  readonly #parts: AttachmentParts;
  #filesLeft: number = LIMITS.filesPerMessage;
  #textBytesLeft: number = LIMITS.textBytes;

  constructor(message: MessageRef, parts: AttachmentParts) {
    this.#message = message;
    this.#parts = parts;
  }

  async content(attachment: Attachment): Promise<ContentBlock[]> {
    try {
      const data = await this.#download(attachment);
      if (attachment.isVoice) return await this.#voice(attachment, data);
      if (isImage(attachment)) return await this.#image(attachment, data);
      return await this.#file(attachment, data);
    } catch (error) {
      return [this.#setback(attachment, 'was left out', error)];
    }
  }

  async #download(attachment: Attachment): Promise<Uint8Array> {
    if (this.#filesLeft-- <= 0) {
      throw new FileError(`The limit is ${LIMITS.filesPerMessage} files in one message.`);
    }
    if (attachment.bytes > LIMITS.fileBytes) {
      throw new FileError(`It is over the limit of ${LIMITS.fileBytes / MEGABYTE} MB.`);
    }
    const { chat, thread } = this.#parts;
    const signal = stepSignal(this.#parts.signal);
    const source = { thread, message: this.#message, attachment };
    const retrying = AbortSignal.any([signal, AbortSignal.timeout(RETRY_MS)]);
    try {
      return await persist(
        () => chat.download(source, { maxBytes: LIMITS.fileBytes, signal }),
        retrying,
      );
    } catch (cause) {
      if (cause !== retrying.reason) throw cause;
      const what = signal.aborted ? `took more than ${LIMITS.stepSeconds} seconds` : 'failed';
      throw new FileError(`The download ${what}. Please send it again.`);
    }
  }

  async #voice(attachment: Attachment, data: Uint8Array): Promise<ContentBlock[]> {
    const { stt, accepts, signal, mask } = this.#parts;
    try {
      const words = await transcribe(attachment, data, stt, signal);
      if (stt.echo_transcript) this.#parts.note(`🎤 ${mask.text(words)}`);
      return [about(attachment, `is the sender's voice message. Its transcript:\n${words}`)];
    } catch (error) {
      const setback = this.#setback(attachment, 'was not transcribed', error);
      if (!accepts.audio || data.length > LIMITS.audioBytes) {
        return [setback, ...(await this.#saved(attachment, data))];
      }
      return [setback, { type: 'audio', mimeType: audioType(attachment), data: data.toBase64() }];
    }
  }

  async #image(attachment: Attachment, data: Uint8Array): Promise<ContentBlock[]> {
    try {
      if (!this.#parts.accepts.image) throw new FileError('This agent takes no images.');
      return [about(attachment, 'is the image that follows.'), await imageBlock(data)];
    } catch (error) {
      const setback = this.#setback(attachment, 'goes to the agent only as a file', error);
      return [setback, ...(await this.#saved(attachment, data))];
    }
  }

  async #file(attachment: Attachment, data: Uint8Array): Promise<ContentBlock[]> {
    const text = data.length <= this.#textBytesLeft ? await textOf(data) : undefined;
    if (text === undefined) return this.#saved(attachment, data);
    this.#textBytesLeft -= data.length;
    return [about(attachment, text ? `has this content:\n${text}` : 'is empty.')];
  }

  async #saved(attachment: Attachment, data: Uint8Array): Promise<ContentBlock[]> {
    const { workingDir, signal } = this.#parts;
    signal.throwIfAborted();
    const path = await save(workingDir, attachment.name, data);
    const link = { uri: pathToFileURL(path).href, name: safeName(attachment.name) };
    return [
      about(attachment, `is saved for ${LIMITS.keptDays} days at ${path}`),
      { type: 'resource_link', ...link, size: data.length },
    ];
  }

  /** Tells the thread what became of a file and why, and returns the same for the agent. */
  #setback(attachment: Attachment, outcome: string, error: unknown): ContentBlock {
    const { mask, log, signal } = this.#parts;
    const isExplained = error instanceof FileError || error instanceof ChatError;
    const reason = isExplained ? mask.text(error.message) : 'The cause is in longthread’s log.';
    if (!signal.aborted) {
      const file = safeName(attachment.name);
      log.warn({ err: error, file }, `An attachment ${outcome}`);
      this.#parts.note(`⚠️ ${mask.text(file)} ${outcome}. ${reason}`);
    }
    return about(attachment, `${outcome}. ${reason}`);
  }
}

function about({ name }: Attachment, words: string): ContentBlock {
  return tagged('attachment', inert(`${safeName(name)} ${words}`));
}
