import type { IncomingMessage, ServerResponse } from 'node:http';
import type { SayOptions } from '../simulator.ts';
import { Refusal, type Attachment } from './model.ts';

export type NewFile = NonNullable<SayOptions['files']>[number];

/** Discord's CDN. https://discord.com/developers/docs/reference#signed-attachment-cdn-urls */
export class Files {
  origin = '';
  /** The largest file that the bot may send. */
  uploadBytes = 10 * 2 ** 20;
  readonly #files = new Map<string, NewFile>();
  readonly #nextId: () => string;
  #signature = 0;

  constructor(nextId: () => string) {
    this.#nextId = nextId;
  }

  /** Its link is signed anew each time that the attachment is sent. */
  add(file: NewFile): Attachment {
    const id = this.#nextId();
    const link = () =>
      `${this.origin}/attachments/${id}/${encodeURIComponent(file.name)}?hm=${this.#signature}`;
    this.#files.set(id, file);
    return {
      id,
      filename: file.name,
      size: file.data.byteLength,
      content_type: file.contentType,
      ...(file.isVoice && { duration_secs: 1, waveform: 'AAAA' }),
      get url() {
        return link();
      },
      get proxy_url() {
        return link();
      },
    };
  }

  /** Files from the bot. */
  upload(files: NewFile[]): Attachment[] {
    if (files.some(({ data }) => data.byteLength > this.uploadBytes)) throw new Refusal(40005);
    return files.map((file) => this.add(file));
  }

  read({ id, filename }: Attachment): { name: string; data: Uint8Array } {
    return { name: filename, data: this.#files.get(id)?.data ?? new Uint8Array() };
  }

  expireLinks(): void {
    this.#signature++;
  }

  serve(request: IncomingMessage, response: ServerResponse): void {
    const { pathname, searchParams } = new URL(request.url!, this.origin);
    const file = this.#files.get(pathname.split('/')[2]!);
    if (file && searchParams.get('hm') === String(this.#signature)) {
      const type = file.contentType ?? 'application/octet-stream';
      response.writeHead(200, { 'content-type': type }).end(file.data);
    } else {
      response.writeHead(404).end('This content is no longer available.');
    }
  }
}
