import { ChatError } from '../chat/chat.ts';

const MAX_REDIRECTS = 5;
/** https://fetch.spec.whatwg.org/#redirect-status */
const REDIRECTS = [301, 302, 303, 307, 308];

export interface DownloadOptions {
  /** Sent to every address that `allows` lets through, and to no other. */
  headers?: Record<string, string>;
  allows(url: URL): boolean;
  maxBytes: number;
  signal: AbortSignal;
}

export interface Download {
  data: Uint8Array;
  contentType: string | undefined;
}

/** Reads a file from a platform's own hosts. No error names the link, which may be signed. */
export async function download(url: string | URL, options: DownloadOptions): Promise<Download> {
  try {
    const response = await follow(URL.parse(url), options);
    const contentType = response.headers.get('content-type') ?? undefined;
    return { data: await read(response, options.maxBytes), contentType };
  } catch (cause) {
    if (cause instanceof ChatError) throw cause;
    const message = options.signal.aborted ? 'The download took too long.' : 'The download failed.';
    throw new ChatError('unavailable', message, { cause });
  }
}

export function tooLarge(maxBytes: number): ChatError {
  const megabytes = Number((maxBytes / 2 ** 20).toPrecision(3));
  return new ChatError('rejected', `The file is larger than the limit of ${megabytes} MB.`);
}

async function follow(url: URL | null, options: DownloadOptions): Promise<Response> {
  const { headers, signal } = options;
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    if (!url || !options.allows(url)) {
      throw new ChatError('rejected', "The file is not on the chat platform's own servers.");
    }
    const response: Response = await fetch(url, { headers, signal, redirect: 'manual' });
    if (response.ok) return response;
    await response.body?.cancel();
    const location = response.headers.get('location');
    if (!location || !REDIRECTS.includes(response.status)) throw refusal(response.status);
    url = URL.parse(location, url);
  }
  throw new ChatError('rejected', "The file's link redirects too often.");
}

function refusal(status: number): ChatError {
  if (status === 404 || status === 410) return new ChatError('message-gone', 'The file is gone.');
  if (status === 429 || status >= 500) {
    return new ChatError('unavailable', `The download failed (HTTP ${status}).`);
  }
  return new ChatError('rejected', `The bot may not read the file (HTTP ${status}).`);
}

async function read(response: Response, maxBytes: number): Promise<Uint8Array> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  // Leaving the loop closes the connection.
  for await (const chunk of response.body ?? []) {
    bytes += chunk.byteLength;
    if (bytes > maxBytes) throw tooLarge(maxBytes);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
