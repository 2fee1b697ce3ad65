import { extname } from 'node:path';
import { z } from 'zod';
import type { Attachment } from '../chat/places.ts';
import type { Settings } from '../config/settings.ts';
import { FileError } from './file-error.ts';
import { LIMITS, MEGABYTE, stepSignal } from './limits.ts';

const Transcription = z.object({ text: z.string().trim() });

/** The words in a recording: https://platform.openai.com/docs/api-reference/audio/createTranscription */
export async function transcribe(
  attachment: Attachment,
  data: Uint8Array,
  stt: Settings['stt'],
  turn: AbortSignal,
): Promise<string> {
  if (!stt.enabled) throw new FileError('Transcription is off ([stt] enabled in the settings).');
  if (data.length > LIMITS.voiceBytes) {
    throw new FileError(`It is over the limit of ${LIMITS.voiceBytes / MEGABYTE} MB for speech.`);
  }
  const body = new FormData();
  body.set('model', stt.model);
  body.set('response_format', 'json');
  // These services tell the format by the name's ending.
  const name = `voice${extname(attachment.name).toLowerCase() || '.ogg'}`;
  body.set('file', new File([Buffer.from(data)], name, { type: audioType(attachment) }));

  const signal = stepSignal(turn);
  try {
    const response = await fetch(`${stt.base_url.replace(/\/$/, '')}/audio/transcriptions`, {
      method: 'POST',
      headers: stt.api_key ? { authorization: `Bearer ${stt.api_key}` } : {},
      body,
      signal,
      redirect: 'error',
    });
    if (!response.ok) throw refusal(response.status, await response.text());
    const { text } = Transcription.parse(await response.json());
    if (!text) throw new FileError('No words were heard in it.');
    return text;
  } catch (cause) {
    if (cause instanceof FileError) throw cause;
    const reason = signal.aborted
      ? `The speech service took more than ${LIMITS.stepSeconds} seconds.`
      : 'The speech service gave no usable answer. Check [stt] base_url.';
    throw new FileError(reason, { cause });
  }
}

/** Less its parameters, as in `audio/ogg; codecs=opus`. */
export function audioType({ contentType = 'audio/ogg' }: Attachment): string {
  return contentType.replace(/\s*;.*/s, '');
}

function refusal(status: number, body: string): FileError {
  const fix = status === 401 || status === 403 ? ' Check [stt] api_key.' : '';
  return new FileError(`The speech service answered HTTP ${status}.${fix}`, {
    cause: new Error(body.slice(0, 500)),
  });
}
