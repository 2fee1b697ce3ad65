import { once } from 'node:events';
import { mkdtempDisposableSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import type { ContentBlock } from '@agentclientprotocol/sdk';
import { pino } from 'pino';
import sharp from 'sharp';
import { attachmentContent, type AttachmentParts } from '../../src/attachments/index.ts';
import { createMask } from '../../src/config/mask.ts';

export interface TestFile {
  name: string;
  data: Uint8Array | string;
  contentType?: string;
  isVoice?: boolean;
  /** The size that the platform claims. */
  bytes?: number;
  /** What the first downloads throw. */
  errors?: Error[];
}

export const SECRET = 'a-secret-of-ours';
export const BINARY = Buffer.from([0x50, 0x4b, 3, 4, 0, 0xff]);
const STT = { enabled: false, base_url: '', model: 'whisper', echo_transcript: true };

export function scratch() {
  return mkdtempDisposableSync(join(tmpdir(), 'attachments-'));
}

export function picture(width: number, height: number) {
  return sharp({ create: { width, height, channels: 3, background: 'teal' } });
}

export function textIn(blocks: ContentBlock[]): string {
  return blocks.map((block) => (block.type === 'text' ? block.text : '')).join('\n');
}

export function imagesIn(blocks: ContentBlock[]): Buffer[] {
  return blocks.flatMap((b) => (b.type === 'image' ? [Buffer.from(b.data, 'base64')] : []));
}

export function linksIn(blocks: ContentBlock[]): URL[] {
  return blocks.flatMap((block) => (block.type === 'resource_link' ? [new URL(block.uri)] : []));
}

/** Sends one message with these files, and returns what the agent and the thread were given. */
export async function attach(
  workingDir: string,
  files: TestFile[],
  parts: Partial<AttachmentParts> = {},
) {
  const notes: string[] = [];
  const downloads: string[] = [];
  const attachments = files.map(({ name, contentType, isVoice = false, data, bytes }, index) => {
    return { id: String(index), name, contentType, isVoice, bytes: bytes ?? data.length };
  });
  const sender = { id: 'a', name: 'alice', displayName: 'Alice', isBot: false };
  const blocks = await attachmentContent(
    { message: { channelId: 'c', id: 'm' }, at: 0, sender, text: '', attachments },
    {
      chat: {
        async download({ attachment }) {
          const file = files[Number(attachment.id)]!;
          downloads.push(file.name);
          if (file.errors?.length) throw file.errors.shift();
          return Buffer.from(file.data as Uint8Array);
        },
      },
      thread: { platform: 'test', id: 't', channelId: 'c', rootId: 'm', isDirect: false },
      accepts: { image: true, audio: false },
      workingDir,
      stt: STT,
      mask: createMask([SECRET]),
      log: pino({ level: 'silent' }),
      signal: new AbortController().signal,
      note: (text) => notes.push(text),
      ...parts,
    },
  );
  return { blocks, notes, downloads, text: textIn(blocks) };
}

/** A speech service whose answer is the recording itself: `200 {"text":"hi"}`, or `hang`. */
export async function startSpeechServer() {
  const requests: { path?: string; authorization?: string; model: unknown; file: File }[] = [];
  const server = createServer(async (request, response) => {
    const headers = { 'content-type': request.headers['content-type']! };
    const form = await new Response(await buffer(request), { headers }).formData();
    const file = form.get('file') as File;
    const { authorization } = request.headers;
    requests.push({ path: request.url, authorization, model: form.get('model'), file });
    const script = await file.text();
    if (script !== 'hang') response.writeHead(Number(script.slice(0, 3))).end(script.slice(4));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const base_url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
  return {
    stt: { ...STT, enabled: true, base_url },
    requests,
    async [Symbol.asyncDispose]() {
      server.closeAllConnections();
      await server[Symbol.asyncDispose]();
    },
  };
}

export function voiceNote(script: string) {
  const contentType = 'audio/ogg; codecs=opus';
  return { name: 'voice-message.ogg', data: Buffer.from(script), contentType, isVoice: true };
}
